/* Untimed commands at a side dir: builds, tests, preparation. */
#pragma once

#include "config/config.h"
#include "runner/process/process.h"
#include "runner/workspace/workspace.h"

/* Sets variables from a config, whose values may refer to those that are set already. */
void side_dir_configure(SideDir *dir, const Facts *variables);

/* Enters the side dir and runs the command at the root of its tree, with both streams in
 * `outcome->out`. `activity`, such as "building head", is logged and starts any error. */
bool side_dir_run(SideDir *dir, const char *activity, const char *command, double timeout,
                  Outcome *outcome, GError **error);

/* The same in another environment than the side dir's own. */
bool side_dir_run_with(SideDir *dir, char *const *env, const char *activity, const char *command,
                       double timeout, Outcome *outcome, GError **error);

/* Runs the config's top-level `prepare`, if it has one, with a variant's `variables` or NULL. */
bool side_dir_prepare(SideDir *dir, const Config *config, const Facts *variables, GError **error);

/* A benchmark's `env` as this side is to get it. */
const Facts *side_dir_benchmark_env(const SideDir *dir, const Benchmark *benchmark);
