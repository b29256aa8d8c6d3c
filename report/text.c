#include "report/text.h"

#include "report/digest.h"
#include "report/readout.h"
#include "report/tone.h"
#include "util/list.h"
#include "util/text.h"

#define MOST_EXPLAINING_ROWS 10
#define MOST_SUPPORTING_ROWS 5

static const DigestOptions few_rows = {
    .least_lines = 6, .most_lines = G_MAXUINT, .longest_name = 160};
static const DigestOptions all_rows = {.least_lines = G_MAXUINT, .longest_name = G_MAXUINT};

typedef struct {
    GString *out;
    bool colour, in_full;
} Page;

static Tint tinted(const Page *page, Tint tint)
{
    return page->colour ? tint : TINT_NONE;
}

static void add_findings_of(const Page *page, const Comparison *comparison, Severity severity)
{
    static const char *const leads[] = {"note: ", "warning: ", "invalid: ", ""};
    Tint tint = tinted(page, tone_tints[severity_tones[severity]]);
    FOR_EACH (const Finding, finding, comparison->findings) {
        if (finding->severity != severity)
            continue;
        line_append(page->out, tint, "%s%s%s%s", leads[severity],
                    finding->benchmark ? finding->benchmark : "", finding->benchmark ? ": " : "",
                    finding->message);
        g_auto(GStrv) lines = g_strsplit(finding->detail ? finding->detail : "", "\n", -1);
        FOR_EACH_TEXT (line, lines)
            line_append(page->out, tinted(page, TINT_DIM), "    | %s", line);
    }
}

/* Those of at least this severity, the gravest first. */
static void add_findings(const Page *page, const Comparison *comparison, Severity least)
{
    for (int severity = SEVERITY_ERROR; severity >= (int)least; severity--)
        add_findings_of(page, comparison, severity);
}

static void add_line(Table *table, const DigestLine *line)
{
    const Row *row = line->row;
    bool outermost = line->kind == LINE_ROW || line->kind == LINE_SWEEP;
    g_autofree char *name = g_strconcat(outermost ? "" : "  ", line->name, NULL);
    if (row)
        table_add(table, row->metric->gated ? tone_tints[metric_tone(row->metric)] : TINT_DIM,
                  (const char *[]){name, row->value[SIDE_BASE], row->value[SIDE_HEAD], row->change,
                                   row->interval, row->spread, row->pairs, row->verdict});
    else
        table_add_title(table, name);
    if (*line->cause)
        table_add_remark(table, line->cause);
    if (*line->remark)
        table_add_remark(table, line->remark);
}

static void add_metrics(const Page *page, const Comparison *comparison)
{
    g_autoptr(Digest) digest = digest_new(comparison, page->in_full ? &all_rows : &few_rows);
    if (digest->rows->len == 0)
        return;
    g_autoptr(Table) table = table_new("lrrrlrrl", page->colour);
    table_add(table, TINT_BOLD,
              (const char *[]){"metric", "base", "head", "change", "interval", "spread", "pairs",
                               "verdict"});
    FOR_EACH (const DigestLine, line, digest->shown)
        add_line(table, line);
    table_render(table, page->out);
    if (digest->rest->len)
        line_append(page->out, tinted(page, TINT_DIM), "and %s; `report --all` lists them",
                    digest->summary);
    g_string_append_c(page->out, '\n');
}

static void add_explanation(const Page *page, const Explanation *explanation, bool passed)
{
    line_append(page->out, tinted(page, explanation->minor ? TINT_DIM : TINT_NONE), "%s: %s",
                explanation->topic, explanation->text);
    bool needless = passed && explanation->supporting && !page->in_full;
    if (strv_empty(explanation->columns) || explanation->minor || needless)
        return;
    guint count = explanation->rows->len;
    guint most = explanation->supporting ? MOST_SUPPORTING_ROWS : MOST_EXPLAINING_ROWS;
    guint shown = page->in_full ? count : MIN(count, most);
    g_autofree char *alignment = g_strnfill(g_strv_length(explanation->columns), 'r');
    alignment[0] = 'l';
    g_autoptr(Table) table = table_new(alignment, page->colour);
    for (guint i = 0; i <= shown; i++) {
        g_auto(GStrv) cells = g_strdupv(i ? explanation->rows->pdata[i - 1] : explanation->columns);
        g_autofree char *name = cells[0];
        cells[0] = g_strconcat("    ", name, NULL);
        table_add(table, i ? TINT_NONE : TINT_DIM, (const char *const *)cells);
    }
    table_render(table, page->out);
    if (shown < count)
        line_append(page->out, tinted(page, TINT_DIM), "    and %u more", count - shown);
}

static void add_setting(const Page *page, const Comparison *comparison)
{
    Tint dim = tinted(page, TINT_DIM);
    FOR_EACH_SIDE (side) {
        g_autofree char *revision = view_revision(&comparison->sides[side]);
        const char *rule = side == SIDE_BASE ? comparison->rule : NULL;
        if (*revision)
            line_append(page->out, dim, "%s: %s%s%s%s", side == SIDE_BASE ? "Base" : "Head",
                        revision, rule ? " [" : "", rule ? rule : "", rule ? "]" : "");
    }
    g_autofree char *hardware = view_hardware(&comparison->hardware);
    if (comparison->metrics->len)
        line_append(page->out, dim, "Machine: %s", hardware);
}

static char *render(const Result *result, bool colour, bool in_full)
{
    Page page = {g_string_new(NULL), colour, in_full};
    g_autofree char *headline = view_headline(result);
    Tint tint = tone_tints[run_verdict_tones[view_verdict(result)]];
    line_append(page.out, tinted(&page, tint), "%s", headline);

    FOR_EACH (const Comparison, comparison, result->comparisons) {
        g_autofree char *title = view_title(comparison);
        g_autoptr(GPtrArray) explanations = view_explanations(comparison);
        g_string_append_c(page.out, '\n');
        if (result->comparisons->len > 1)
            line_append(page.out, tinted(&page, TINT_BOLD), "== %s", title);
        add_metrics(&page, comparison);
        add_findings(&page, comparison, SEVERITY_NOTE);
        FOR_EACH (const Explanation, explanation, explanations) {
            if (!explanation->bulky)
                add_explanation(&page, explanation, result->verdict <= RUN_PASS);
        }
        add_setting(&page, comparison);
    }
    if (result->note)
        line_append(page.out, TINT_NONE, "Note: %s", result->note);
    return g_string_free(page.out, FALSE);
}

char *report_text(const Result *result, bool colour)
{
    return render(result, colour, false);
}

char *report_text_in_full(const Result *result, bool colour)
{
    return render(result, colour, true);
}

char *report_check(const Result *result, bool colour)
{
    Page page = {g_string_new(NULL), colour};
    const Comparison *comparison = result->comparisons->pdata[0];
    if (comparison->metrics->len)
        readout_append(page.out, comparison->metrics, NULL, colour);
    add_findings(&page, comparison, SEVERITY_NOTE);
    return g_string_free(page.out, FALSE);
}

char *report_faults(const Result *result)
{
    Page page = {g_string_new(NULL), false};
    FOR_EACH (const Comparison, comparison, result->comparisons)
        add_findings(&page, comparison, SEVERITY_INVALID);
    return g_string_free(page.out, FALSE);
}
