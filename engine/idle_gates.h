/* A gate that cannot fail misleads. A config's globs can be checked only once the metrics are
 * known, so this follows the measuring. A glob is *idle* if it names none of them. */
#pragma once

#include "config/config.h"
#include "gate/model/result.h"

/* Reports each benchmark, of those measured in full, that cannot fail or has a glob that names no
 * metric. */
void idle_gates_report(const Config *config, Comparison *comparison);
