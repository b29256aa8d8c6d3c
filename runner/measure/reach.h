/* Which of a GPU row's work the change does not reach, by the warm-ups of base and head.
 *
 * A case is untouched if both sides make the same launches of the same code in it, the Python files
 * that call it and run inside it are the same, and so is every other file of its side that the run
 * used, Python and device code aside. A program as a whole is untouched if its launches and all
 * that it used are the same. Files that a run writes do not count. */
#pragma once

#include "runner/measure/probe.h"

/* The names of the untouched cases, or WHOLE_PROCESS, as a set. The readings must be aligned. */
GHashTable *reach_untouched(const Execution *base, const Execution *head);
