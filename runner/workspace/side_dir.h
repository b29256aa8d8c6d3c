/* Untimed commands at a side dir: builds, tests, preparation. */
#pragma once

#include "config/config.h"
#include "runner/process/exec_log.h"
#include "runner/workspace/workspace.h"

/* Sets variables from a config, whose values may refer to those that are set already. */
void side_dir_configure(SideDir *dir, const Facts *variables);

typedef struct {
    const char *activity; /* such as "building head"; it is logged, and starts any error */
    const char *command;
    double timeout;
    const Facts *variables; /* on top of the side dir's own; may be NULL, like the rest */
    Outcome *outcome;       /* out: both streams are in its `out` */
    GPtrArray **uses;       /* out: a list of Use, or NULL if the log cannot be read */
} Chore;

/* Enters the side dir and runs the command at the root of its tree. */
bool side_dir_run(SideDir *dir, Chore chore, GError **error);

/* A benchmark's `env` as this side is to get it. */
const Facts *side_dir_benchmark_env(const SideDir *dir, const Benchmark *benchmark);
