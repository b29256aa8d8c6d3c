/* Untimed commands at a site: builds, tests, preparation. */
#pragma once

#include "config/config.h"
#include "runner/process.h"
#include "runner/workspace.h"

/* Sets variables from a config, whose values may refer to those that are set already. */
void site_configure(Site *site, const Facts *variables);

/* Enters the site and runs the command at the root of its tree, with both streams in
 * `outcome->out`. `activity`, such as "building head", is logged and starts any error. */
bool site_run(Site *site, const char *activity, const char *command, double timeout,
              Outcome *outcome, GError **error);

/* The same in another environment than the site's own. */
bool site_run_with(Site *site, char *const *env, const char *activity, const char *command,
                   double timeout, Outcome *outcome, GError **error);

/* Runs the config's top-level `prepare`, if it has one, with a variant's `variables` or NULL. */
bool site_prepare(Site *site, const Config *config, const Facts *variables, GError **error);
