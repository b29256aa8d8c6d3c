/* Cases that are the same on two sides, though their names are not.
 *
 * Some harnesses have no names, only columns of parameters, and the columns come and go between
 * versions, which changes any name that is made from them. So one reading of such a case keeps its
 * parameters as facts, and the two sides are matched on the parameters that both report. */
#pragma once

#include "gate/model/reading.h"

/* The fact that marks such a reading. Cases of different families are never matched. */
#define CASE_FAMILY "case"

/* Gives each case of `renamed` that `kept` lacks the name of its counterpart there, if it has
 * exactly one. Between `rivals`, a parameter whose values differ throughout is the very thing being
 * compared (one backend against another), and is passed over too. */
void cases_align(Readings *renamed, const Readings *kept, bool rivals);
