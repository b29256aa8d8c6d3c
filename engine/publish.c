#include "engine/publish.h"

#include "engine/sparklines.h"
#include "github/comment.h"
#include "github/issue.h"
#include "github/pulls.h"
#include "github/workflow.h"
#include "report/markdown.h"
#include "report/view.h"
#include "runner/process/cancel.h"
#include "util/list.h"

static char *render(const Event *event, const Result *result, const char *db, size_t limit)
{
    g_autoptr(GHashTable) sparklines = sparklines_load(db, result);
    return report_markdown(result, &(MarkdownOptions){limit, event->origin->run_url, sparklines});
}

static void annotate_faults(const Comparison *comparison, FILE *log, guint *count)
{
    FOR_EACH (const Finding, finding, comparison->findings) {
        if (finding->severity < SEVERITY_INVALID || ++*count > MOST_ANNOTATIONS)
            continue;
        g_autofree char *title = g_strjoin(": ", "noisegate", finding->benchmark, NULL);
        g_autofree char *message = g_strjoin("\n", finding->message, finding->detail, NULL);
        workflow_annotate(log, "error", title, message);
    }
}

static void annotate_rows(const Comparison *comparison, FILE *log, guint *count)
{
    g_autoptr(GPtrArray) rows = view_rows(comparison);
    FOR_EACH (const Row, row, rows) {
        if (!metric_fails(row->metric) || ++*count > MOST_ANNOTATIONS)
            continue;
        g_autofree char *title = g_strconcat("noisegate: ", row->verdict, NULL);
        g_autofree char *message =
            row->metric->verdict == VERDICT_REMOVED
                ? g_strdup_printf("%s: head no longer yields it", row->metric->id)
                : g_strdup_printf("%s: %s to %s, %s %s", row->metric->id, row->value[SIDE_BASE],
                                  row->value[SIDE_HEAD], row->change, row->interval);
        workflow_annotate(log, "error", title, message);
    }
}

static void annotate_places(const Comparison *comparison, FILE *log, guint *count)
{
    FOR_EACH (const BenchmarkRun, run, comparison->benchmarks) {
        FOR_EACH (const Place, place, run->places) {
            if (++*count <= MOST_ANNOTATIONS)
                workflow_annotate_line(log, place->file, place->line, place->text);
        }
    }
}

static void annotate(const Result *result, FILE *log)
{
    guint count = 0;
    FOR_EACH (const Comparison, comparison, result->comparisons)
        annotate_faults(comparison, log, &count);
    FOR_EACH (const Comparison, comparison, result->comparisons)
        annotate_rows(comparison, log, &count);
    if (result->verdict == RUN_INCONCLUSIVE) {
        g_autofree char *headline = view_headline(result);
        workflow_annotate(log, result->fail_inconclusive ? "error" : "warning", "noisegate",
                          headline);
    }
    guint warnings = 0;
    FOR_EACH (const Comparison, comparison, result->comparisons)
        annotate_places(comparison, log, &warnings);
}

bool publish_to_job(const Event *event, const Result *result, const char *file, const char *db,
                    FILE *log, GError **error)
{
    annotate(result, log);
    g_autofree char *path = file ? g_canonicalize_filename(file, NULL) : NULL;
    g_autofree char *summary = render(event, result, db, SUMMARY_LIMIT);
    return workflow_set_output("verdict", run_verdict_names[result->verdict], error) &&
           (!path || workflow_set_output("result", path, error)) &&
           workflow_add_summary(summary, error);
}

bool publish_comment(const Event *event, const char *token, const Result *result, const char *db,
                     GError **error)
{
    g_autoptr(Api) api = api_new(event, token, cancel_sleep, error);
    gint64 pull_request;
    if (api && pull_find(api, event, &pull_request, error)) {
        g_autofree char *markdown = render(event, result, db, COMMENT_LIMIT);
        if (comment_post(api, pull_request, event->origin, result, markdown, error))
            return true;
    }
    return fail_within(error, "could not comment: ");
}

bool publish_issue(const Event *event, const char *token, const Bulletin *bulletin,
                   const char *scope, GError **error)
{
    g_autofree char *headline = bulletin_headline(bulletin);
    g_autofree char *title = g_strconcat("noisegate: ", headline, NULL);
    g_autofree char *markdown = bulletin_markdown(bulletin, ISSUE_LIMIT);
    g_auto(GStrv) commits = bulletin_commits(bulletin);
    if (!workflow_add_summary(markdown, error))
        return false;
    g_autoptr(Api) api = api_new(event, token, cancel_sleep, error);
    return (api && issue_keep(api, &(Issue){scope, title, markdown, commits}, error)) ||
           fail_within(error, "could not update the issue: ");
}
