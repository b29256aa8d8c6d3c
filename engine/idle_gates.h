/* A gate that cannot fail misleads. A config's globs can be checked only once the metrics are
 * known, so this follows the measuring. A glob is *idle* if it names none of them. */
#pragma once

#include "config/config.h"
#include "gate/model/result.h"

/* Reports each benchmark that cannot fail or has an idle glob, of those of which `rows`, a list of
 * MatrixRow, took in every row and case. */
void idle_gates_report(const Config *config, const GPtrArray *rows, Comparison *comparison);
