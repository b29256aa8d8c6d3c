/* Untimed commands at a site: builds, tests, preparation. */
#pragma once

#include "runner/process.h"
#include "runner/workspace.h"

/* Sets variables from a config, whose values may refer to those that are set already. */
void site_configure(Site *site, const Facts *variables);

/* Enters the site and runs the command at the root of its tree, with both streams in
 * `outcome->out`. `activity`, such as "building head", is logged and starts any error. */
bool site_run(Site *site, const char *activity, const char *command, double timeout,
              Outcome *outcome, GError **error);
