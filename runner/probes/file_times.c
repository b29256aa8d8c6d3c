/* Each process sees its own side's modification times on the files that the sides share. */
#include "runner/measure/probe.h"
#include "runner/workspace/page_cache.h"

static bool start(void *state G_GNUC_UNUSED, Execution *execution, GError **error)
{
    return page_cache_show_times(execution->dir, error);
}

const Probe probe_file_times = {.start = start};
