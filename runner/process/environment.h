/* The environment that builds and benchmarks get. */
#pragma once

#include "util/facts.h"

/* Ours, without credentials, the CI runner's command files, and variables that would point both
 * sides at one repository or build folder. */
GStrv environment_inherited(void);

/* Sets each variable as it is. */
void environment_set(GStrv *env, const Facts *variables);

/* `text` with $NAME and ${NAME} replaced from `env`, and $$ by $. */
char *environment_expand_text(char *const *env, const char *text);

/* The same for each value of `variables`, which may also refer to those before it. */
Facts *environment_expand(char *const *env, const Facts *variables);

/* Has util/secrets.h mask the values that a config's `variables` pass on from our environment, and
 * those that it gives to secret-like names. */
void environment_note_secrets(const Facts *variables);
