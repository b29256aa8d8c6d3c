#include "report/history_runs.h"

#include "report/figures.h"
#include "report/view.h"
#include "util/list.h"
#include "util/text.h"
#include "util/timestamp.h"

#define LONGEST_SUBJECT 50
#define SHORT_RUN_ID 13

static const Field run_summary_fields[] = {
    FIELD(RunSummary, id, FIELD_TEXT),
    FIELD(RunSummary, time, FIELD_TIME),
    FIELD(RunSummary, kind, FIELD_CHOICE, .choices = run_kind_names),
    FIELD(RunSummary, verdict, FIELD_CHOICE, .choices = run_verdict_names),
    FIELD(RunSummary, label, FIELD_TEXT),
    FIELD(RunSummary, base, FIELD_TEXT),
    FIELD(RunSummary, head, FIELD_TEXT),
    FIELD(RunSummary, subject, FIELD_TEXT),
    FIELD(RunSummary, project, FIELD_TEXT),
    FIELD(RunSummary, branch, FIELD_TEXT),
    FIELD(RunSummary, pull_request, FIELD_INTEGER),
    FIELD(RunSummary, machine, FIELD_TEXT),
    FIELD(RunSummary, note, FIELD_TEXT),
    FIELD(RunSummary, metrics, FIELD_INTEGER),
    FIELD(RunSummary, regressions, FIELD_INTEGER),
    FIELD(RunSummary, improvements, FIELD_INTEGER),
    FIELD(RunSummary, accepted, FIELD_INTEGER),
    {0},
};
const RecordType run_summary_type = {sizeof(RunSummary), run_summary_fields};

char *run_share(const Result *result)
{
    if (result->shards <= 1)
        return NULL;
    return result->shard
               ? g_strdup_printf("shard %d of %d", (int)result->shard, (int)result->shards)
               : g_strdup_printf("some of %d shards", (int)result->shards);
}

static bool was_cancelled(const Result *result)
{
    FOR_EACH (const Comparison, comparison, result->comparisons) {
        FOR_EACH (const Finding, finding, comparison->findings) {
            if (finding->severity == SEVERITY_ERROR && strstr(finding->message, "cancelled by SIG"))
                return true;
        }
    }
    return false;
}

/* The words that the report's headline starts with, unless there is more to say. */
static char *verdict_words(const Result *result, const RunSummary *run)
{
    if (was_cancelled(result))
        return g_strdup("cancelled");
    if (result->verdict == RUN_PASS && run->accepted)
        return g_strdup(verdict_names[VERDICT_ACCEPTED]);
    g_autofree char *headline = view_headline(result);
    return g_ascii_strdown(headline, (gssize)strcspn(headline, ":"));
}

/* Only a whole run of a commit that simply passed is shown as good news. */
static void set_label(RunSummary *run, const Result *result, const Revision *head)
{
    g_autofree char *words = verdict_words(result, run);
    g_autofree char *share = run_share(result);
    run->label = g_strconcat(words, head->dirty ? ", with uncommitted work" : "",
                             share ? ", " : NULL, share, NULL);
    run->tone = was_cancelled(result) ? TONE_PLAIN : run_verdict_tones[view_verdict(result)];
    if (run->tone == TONE_BETTER && !g_str_equal(run->label, run_verdict_names[RUN_PASS]))
        run->tone = run->accepted ? TONE_DOUBT : TONE_PLAIN;
}

static void count_metrics(RunSummary *run, const Comparison *comparison)
{
    run->metrics += comparison->metrics->len;
    FOR_EACH (const Metric, metric, comparison->metrics) {
        run->regressions += metric->gated && metric->verdict == VERDICT_REGRESSION;
        run->improvements += metric->gated && metric->verdict == VERDICT_IMPROVEMENT;
        run->accepted += metric->verdict == VERDICT_ACCEPTED;
    }
}

static char *name_of(const Revision *side)
{
    return g_strdup(side->label ? side->label : side->commit);
}

RunSummary *run_summary_new(const Result *result, const char *project)
{
    const Comparison *first = result->comparisons->pdata[0];
    const Revision *head = &first->sides[SIDE_HEAD];
    RunSummary *run = record_new(&run_summary_type);
    run->id = g_strdup(result->id);
    run->time = result->time;
    run->kind = result->kind;
    run->verdict = result->verdict;
    run->base = name_of(&first->sides[SIDE_BASE]);
    run->head = name_of(head);
    run->subject = g_strdup(head->subject);
    run->project = g_strdup(project);
    run->branch = g_strdup(head->branch ? head->branch : result->origin.branch);
    run->pull_request = result->origin.pull_request;
    run->machine = hardware_class(&first->hardware);
    run->note = g_strdup(result->note);
    FOR_EACH (const Comparison, comparison, result->comparisons)
        count_metrics(run, comparison);
    set_label(run, result, head);
    return run;
}

static void add_count(GString *out, gint64 count, const char *what)
{
    if (count)
        text_add(out, ", ", "%" G_GINT64_FORMAT " %s", count, what);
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
            g_strdup(run->label),
            outcome_of(run),
            place_of(run),
            head_of(run),
            NULL,
        };
        table_take(table, tone_tints[run->tone], cells);
        if (run->note)
            table_add_remark(table, run->note);
    }
    GString *out = g_string_new(NULL);
    table_render(table, out);
    return g_string_free(out, FALSE);
}
