#include "engine/stages/room.h"

#include "runner/process/cancel.h"
#include "runner/workspace/cache.h"
#include "util/list.h"
#include "util/log.h"

#include <errno.h>

/* A disk with less than this counts as full, whatever the command that failed has said. */
#define LEAST_ROOM (16 * MEBIBYTE)

static bool blames_room(const char *text)
{
    return text && (strstr(text, g_strerror(ENOSPC)) || strstr(text, g_strerror(EDQUOT)));
}

/* A compiler removes its unfinished output, so the disk need no longer be full. */
static bool ran_out(const Pipeline *pipeline)
{
    FOR_EACH (const Finding, finding, pipeline->comparison->findings) {
        if (blames_room(finding->message) || blames_room(finding->detail))
            return true;
    }
    return cache_free_room(workspace_root(pipeline->workspace)) < LEAST_ROOM;
}

bool room_reclaim(Pipeline *pipeline, const Comparison *unbuilt)
{
    if (comparison_verdict(pipeline->comparison) < RUN_INVALID || pipeline->short_of_room ||
        !pipeline->dirs[SIDE_BASE] || !cancel_check(NULL) || !ran_out(pipeline))
        return false;
    bool dropped = false;
    kept_builds_clear(&dropped, NULL); /* the next attempt names any trouble with the store */
    FOR_EACH_SIDE (side)
        dropped |= pipeline->builds[side].watched;
    if (!dropped)
        return false;
    pipeline->short_of_room = pipeline->from_scratch = true;
    record_assign(&comparison_type, pipeline->comparison, unbuilt);
    const char *note = "the disk was full, so the kept builds were dropped and the run repeated";
    comparison_report(pipeline->comparison, SEVERITY_NOTE, NULL, "%s", note);
    log_line("%s", note);
    return true;
}
