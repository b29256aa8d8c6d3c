/* Each process sees its own side's modification times on the files that the sides share. Sharing
 * reads files, so access times are taken in after a warm-up, and reset after a row. */
#include "runner/measure/probe.h"
#include "runner/workspace/access_times.h"
#include "runner/workspace/page_cache.h"

static bool start(void *state G_GNUC_UNUSED, Execution *execution, GError **error)
{
    return page_cache_show_times(execution->dir, error);
}

static void stop(void *state G_GNUC_UNUSED, Execution *execution)
{
    if (execution->warm_up)
        note_reads(execution->dir);
}

/* A file whose time cannot be reset counts as read. */
static void close_row(void *state G_GNUC_UNUSED, const BenchmarkRow *row)
{
    for (const Arm *arm = row->arms; arm < row->arms + row->arm_count; arm++)
        forget_reads(arm->dir, arm->dir->unread, NULL);
}

const Probe probe_file_times = {
    .span = SPAN_BOTH, .start = start, .stop = stop, .close = close_row};
