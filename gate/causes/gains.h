/* The commonest false gain is a result that is cached or skipped. Only comparing the outputs rules
 * that out, so without an `output:` check, a gain in which most of the work vanished is marked. */
#pragma once

#include "gate/model/result.h"

/* Sets `unverified` on such improvements. `suspects` give the counters of the faster kernels. */
void gains_mark_unverified(Comparison *comparison, const GPtrArray *suspects);
