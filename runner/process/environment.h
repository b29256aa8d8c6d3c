/* The environment that builds and benchmarks get. */
#pragma once

#include "util/facts.h"

#include <stdbool.h>

/* Ours, without credentials, the CI runner's command files, and variables that would point both
 * sides at one repository or build folder. */
GStrv environment_inherited(void);

/* Sets each variable as it is, and unsets one whose value is NULL. */
void environment_set(GStrv *env, const Facts *variables);

/* Whether a variable says which code runs: a loader reads it, or its value is the absolute path of
 * a program, a library, or a folder with a bin/ or lib/. `value` may be NULL. */
bool environment_chooses_code(const char *name, const char *value);

/* `text` with $NAME and ${NAME} replaced from `env`, and $$ by $. */
char *environment_expand_text(char *const *env, const char *text);

/* The real paths of the files and folders that a command names by an absolute path. */
GStrv environment_named_paths(char *const *env, const char *text);

/* As environment_expand_text, for each value of `variables`, which may also refer to those before
 * it. */
Facts *environment_expand(char *const *env, const Facts *variables);

/* Has util/secrets.h mask the values that a config's `variables` pass on from our environment, and
 * those that it gives to secret-like names. */
void environment_note_secrets(const Facts *variables);
