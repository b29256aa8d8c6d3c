/* The config's `aliases:`, which map old names to new ones. */
#pragma once

#include "util/facts.h"

/* A metric's id, or a benchmark's name, after every rename. An old name stands for any run of whole
 * parts of an id, between slashes and colons: a benchmark, a case, a measure, or several. */
char *aliases_rename(const Facts *aliases, const char *id);

/* The same backwards: what the id was before any rename. */
char *aliases_undo(const Facts *aliases, const char *id);
