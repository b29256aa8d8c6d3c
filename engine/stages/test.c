/* A test may build the program again, or leave files that a benchmark would find. So it runs in a
 * copy of head, which is then thrown away. */
#include "engine/stages/side_copy.h"
#include "runner/workspace/authors.h"
#include "runner/workspace/side_dir.h"

bool stage_test(Pipeline *pipeline, GError **error)
{
    const Config *config = pipeline->config;
    if (!config->test)
        return true;
    SideDir *copy = side_copy_open(pipeline, "the test", SIDE_HEAD, error);
    if (!copy)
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
