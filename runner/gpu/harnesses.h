/* What particular harnesses launch besides the work that they measure. */
#pragma once

#include "runner/gpu/trace.h"

/* Whether harnesses use work of this name to clear L2, or to hold a stream back, between launches.
 */
bool harness_may_flush(const char *name);

/* Whether this is the flush of Triton's do_bench, which comes once for every 1.25 calls. */
bool harness_paces(const Shape *shape);

/* As harness_may_flush, in a process that uses do_bench. There, any other fill, a memset or a
 * kernel such as flush_cache is the program's own. */
bool harness_flushes_under_pacer(const Shape *shape);

/* Whether the name would suit a measured kernel as well, as flush_kv_cache does. */
bool harness_flush_is_guess(const char *name);
