/* Telling a row of totals from a case that is called "total" or "sum".
 *
 * A name cannot tell them apart, but the figures can: a row of totals follows from the rows above
 * it. It moves whenever a case is added, and gating it would catch nothing that those rows miss. */
#pragma once

#include "gate/model/reading.h"

/* Whether a label, or a setting in a case's name, is one that such a row has. */
bool totals_named(const char *name);

/* What the rows so far add up to, by measure. */
typedef GHashTable Totals;
Totals *totals_new(void);

/* Takes the next row, and says whether it has a value that is, as its name says, the sum or a mean
 * of all the cases above it, or of those since the last such row. */
bool totals_take(Totals *totals, const char *name, const Readings *readings);
