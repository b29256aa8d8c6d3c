/* The environment that builds and benchmarks get. */
#pragma once

#include "util/facts.h"

/* Ours, without credentials, the CI runner's command files, and variables that would point both
 * sides at one repository or build folder. */
GStrv environment_inherited(void);

/* Sets each variable as it is. */
void environment_set(GStrv *env, const Facts *variables);

/* `variables` with $NAME and ${NAME} in their values replaced from `env`, and $$ by $. */
Facts *environment_expand(char *const *env, const Facts *variables);
