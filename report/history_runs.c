#include "report/history_runs.h"

#include "report/figures.h"
#include "report/tone.h"
#include "util/list.h"
#include "util/text.h"
#include "util/timestamp.h"

#define LONGEST_SUBJECT 50
#define SHORT_RUN_ID 13

static void add_count(GString *out, gint64 count, const char *what)
{
    if (count)
        g_string_append_printf(out, "%s%" G_GINT64_FORMAT " %s", out->len ? ", " : "", count, what);
}

static char *outcome_of(const RunSummary *run)
{
    GString *out = g_string_new(NULL);
    add_count(out, run->regressions, "worse");
    add_count(out, run->accepted, "accepted");
    add_count(out, run->improvements, "better");
    return g_string_free(out, FALSE);
}

static char *place_of(const RunSummary *run)
{
    if (run->kind != KIND_RUN)
        return g_strdup(run_kind_names[run->kind]);
    if (run->pull_request)
        return g_strdup_printf("#%" G_GINT64_FORMAT, run->pull_request);
    return g_strdup(run->branch ? run->branch : "");
}

static char *head_of(const RunSummary *run)
{
    if (!run->head || run->kind == KIND_COMPARE) /* whose head is a name, not a commit */
        return text_shorten(run->head ? run->head : "", LONGEST_SUBJECT);
    g_autofree char *subject = text_shorten(run->subject ? run->subject : "", LONGEST_SUBJECT);
    return g_strdup_printf("%.*s %s", SHORT_COMMIT, run->head, subject);
}

char *report_runs(const GPtrArray *runs, bool colour)
{
    g_autoptr(Table) table = table_new("llllll", colour);
    table_add(table, TINT_DIM,
              (const char *[]){"run", "time (UTC)", "verdict", "metrics", "where", "head"});
    FOR_EACH (const RunSummary, run, runs) {
        char *cells[] = {
            g_strndup(run->id, SHORT_RUN_ID),
            timestamp_format(run->time, TIMESTAMP_MINUTE),
            g_strdup(run_verdict_names[run->verdict]),
            outcome_of(run),
            place_of(run),
            head_of(run),
            NULL,
        };
        table_take(table, tone_tints[run_verdict_tones[run->verdict]], cells);
        if (run->note)
            table_add_remark(table, run->note);
    }
    GString *out = g_string_new(NULL);
    table_render(table, out);
    return g_string_free(out, FALSE);
}
