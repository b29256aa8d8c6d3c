#include "cli/command.h"
#include "cli/results.h"
#include "engine/publish.h"
#include "github/token.h"
#include "runner/process/cancel.h"

/* Maintainers paste this command into their shells, so a fork does not get to write it. */
static void rewrite_repeat(Result *result)
{
    const Revision *sides = ((const Comparison *)result->comparisons->pdata[0])->sides;
    const char *base = sides[SIDE_BASE].commit, *head = sides[SIDE_HEAD].commit;
    g_free(result->repeat);
    result->repeat =
        base && head ? g_strdup_printf("noisegate run --base %s --head %s", base, head) : NULL;
}

bool command_comment(Call *call, GError **error)
{
    const char *db = NULL;
    gint64 pull_request = 0;
    bool summary = false, no_comment = false;
    const GOptionEntry options[] = {
        OPTION("pr", G_OPTION_ARG_INT64, &pull_request, "Comment here, whatever the event", "N"),
        OPTION_FLAG("summary", &summary, "Also write the job's summary, outputs and annotations"),
        OPTION_FLAG("no-comment", &no_comment, "Leave the pull request alone"),
        OPTION_DB(&db),
        {0},
    };
    if (!command_parse(call, options, error))
        return false;
    cancel_install();
    g_autofree char *token = token_take();
    bool complete = false;
    g_autoptr(Result) result = results_load(call->arguments, &complete, error);
    g_auto(Event) event = {0};
    if (!result || !event_read(&event, error))
        return false;
    if (pull_request)
        event.origin->pull_request = pull_request;
    if (event_is(&event, "workflow_run"))
        rewrite_repeat(result);

    return (!summary || publish_to_job(&event, result, NULL, db, stdout, error)) &&
           (no_comment || publish_comment(&event, token, result, db, error)) &&
           (complete || fail(error, "a shard's result is missing, so the verdict is `error`"));
}
