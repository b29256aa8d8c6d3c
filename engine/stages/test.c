/* A test may build the program again, or leave files that a benchmark would find. So it runs in a
 * copy of head, which is then thrown away. */
#include "engine/stages/checkout.h"
#include "engine/stages/side_copy.h"
#include "runner/workspace/authors.h"
#include "runner/workspace/side_dir.h"
#include "util/own.h"

static bool fill_from_head(Pipeline *pipeline, SideDir *copy, GError **error)
{
    if (pipeline->builds[SIDE_HEAD].archive)
        return side_copy_read(pipeline, copy, pipeline->builds[SIDE_HEAD].archive, error);
    g_autofree char *folder = workspace_scratch(pipeline->workspace, "test", error);
    g_autofree char *path = folder ? g_build_filename(folder, "archive", NULL) : NULL;
    return path && side_copy_write(pipeline, pipeline->dirs[SIDE_HEAD], path, "{}", error) &&
           side_copy_read(pipeline, copy, path, error) && own_remove(path, error);
}

bool stage_test(Pipeline *pipeline, GError **error)
{
    const Config *config = pipeline->config;
    if (!config->test)
        return true;
    SideDir *copy = open_side(pipeline, "the test", SIDE_HEAD, error);
    if (!copy || !fill_from_head(pipeline, copy, error))
        return fail_within(error, "cannot copy head for its tests: ");
    /* The proof that head's build is fresh may have built it again. */
    authors_credit(pipeline->authors, pipeline->dirs[SIDE_HEAD], true);
    bool passed =
        side_dir_run(copy, (Chore){"testing head", config->test, config->build_timeout}, error);
    authors_credit_test(pipeline->authors, copy);
    if (passed) {
        side_dir_discard(copy);
        return true;
    }
    pipeline->builds[SIDE_BASE].earlier = false; /* building it again would not help */
    if (error_is(*error, ERROR_FAILED))
        (*error)->code = ERROR_INVALID;
    return false;
}
