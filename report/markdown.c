/* To fit a limit, each comparison gets an allowance of items (rows, findings, explanations), which
 * goes to the most urgent kinds first. The largest allowance that fits is found by bisection, so
 * the text is never cut, and no table or fold is left open. */
#include "report/markdown.h"

#include "report/digest.h"
#include "report/markdown_escape.h"
#include "util/list.h"
#include "util/text.h"

/* A flood of one kind must not crowd out the others. */
#define MOST_SECTIONS 256
#define MOST_FINDINGS 20
#define MOST_EXPLAINING_ROWS 15
#define MOST_OTHER_ROWS 40

/* What is read without opening a fold fits a screen or two. */
static const DigestOptions digest_options = {.most_lines = 20, .longest_name = 72};

/* Most urgent first. */
typedef enum {
    ITEM_FAULT,
    ITEM_ROW,
    ITEM_REMARK,
    ITEM_EXPLANATION,
    ITEM_FAILING_ROW, /* from here on, they are folded */
    ITEM_EVIDENCE,
    ITEM_DETAIL,
    ITEM_OTHER_ROW,
    ITEM_KINDS,
} ItemKind;

static const struct {
    const char *noun;
    guint most;
} kinds[ITEM_KINDS] = {
    [ITEM_FAULT] = {"error", MOST_FINDINGS},
    [ITEM_ROW] = {"changed row", G_MAXUINT},
    [ITEM_REMARK] = {"note", MOST_FINDINGS},
    [ITEM_EXPLANATION] = {"explanation", G_MAXUINT},
    [ITEM_FAILING_ROW] = {"failing row", G_MAXUINT},
    [ITEM_EVIDENCE] = {"code change", G_MAXUINT},
    [ITEM_DETAIL] = {"detail", G_MAXUINT},
    [ITEM_OTHER_ROW] = {"other row", MOST_OTHER_ROWS},
};

typedef struct {
    const Comparison *comparison;
    Digest *digest; /* with the explanations, it owns the items that are not findings */
    GPtrArray *explanations;
    GPtrArray *items[ITEM_KINDS];
    guint shown[ITEM_KINDS];
} Section;

typedef struct {
    const Result *result;
    const MarkdownOptions *options;
    GPtrArray *sections;
    GString *out;
} Page;

static Section *section_new(const Comparison *comparison)
{
    Section section = {comparison, digest_new(comparison, &digest_options),
                       view_explanations(comparison)};
    GPtrArray **items = section.items;
    for (ItemKind kind = 0; kind < ITEM_KINDS; kind++)
        items[kind] = g_ptr_array_new();
    FOR_EACH (Finding, finding, comparison->findings)
        g_ptr_array_add(items[finding->severity >= SEVERITY_INVALID ? ITEM_FAULT : ITEM_REMARK],
                        finding);
    g_ptr_array_extend(items[ITEM_ROW], section.digest->shown, NULL, NULL);
    FOR_EACH (DigestLine, line, section.digest->rest)
        g_ptr_array_add(items[metric_fails(line->row->metric) ? ITEM_FAILING_ROW : ITEM_OTHER_ROW],
                        line);
    FOR_EACH (Explanation, explanation, section.explanations) {
        if (!explanation->bulky)
            g_ptr_array_add(items[explanation->minor        ? ITEM_DETAIL
                                  : explanation->supporting ? ITEM_EVIDENCE
                                                            : ITEM_EXPLANATION],
                            explanation);
    }
    return g_memdup2(&section, sizeof section);
}

static void section_free(void *data)
{
    Section *section = data;
    for (ItemKind kind = 0; kind < ITEM_KINDS; kind++)
        g_ptr_array_unref(section->items[kind]);
    digest_free(section->digest);
    g_ptr_array_unref(section->explanations);
    g_free(section);
}

static void section_allow(Section *section, guint allowance)
{
    for (ItemKind kind = 0; kind < ITEM_KINDS; kind++) {
        guint most = MIN(allowance, kinds[kind].most);
        section->shown[kind] = MIN(section->items[kind]->len, most);
        allowance -= section->shown[kind];
    }
}

static void add_cell(GString *out, const char *text)
{
    markdown_text(out, text);
    g_string_append_c(out, '|');
}

static void add_stressed(GString *out, const char *text, bool bold)
{
    const char *mark = bold && *text ? "**" : "";
    markdown_text(g_string_append(out, mark), text);
    g_string_append(out, mark);
}

/* A comment has room for few columns, so some figures go in small print under another. */
static void add_small_print(GString *out, const char *before, const char *text)
{
    if (*text) {
        g_string_append_printf(out, "%s<sub>", before);
        markdown_text(out, text);
        g_string_append(out, "</sub>");
    }
}

static void end_cell(GString *out, const char *before, const char *small_print)
{
    add_small_print(out, before, small_print);
    g_string_append_c(out, '|');
}

static const char *trend_of(const Page *page, const Row *row)
{
    GHashTable *trends = page->options->trends;
    const char *trend = trends && row ? g_hash_table_lookup(trends, row->metric) : NULL;
    return trend ? trend : "";
}

static void add_words(GString *out, const DigestLine *line)
{
    if (*line->cause)
        markdown_text(g_string_append(out, "<br>"), line->cause);
    add_small_print(out, "<br>", line->remark);
}

static void add_row(const Page *page, const DigestLine *line)
{
    GString *out = page->out;
    const Row *row = line->row;
    g_string_append(out, line->kind == LINE_PART ? "|&emsp;" : "|");
    markdown_code(out, line->name, true);
    add_words(out, line);
    g_string_append_c(out, '|');
    FOR_EACH_SIDE (side)
        add_cell(out, row->value[side]);
    add_stressed(out, row->change, metric_fails(row->metric));
    end_cell(out, line->kind == LINE_SIZE ? " " : "<br>", row->interval);
    add_stressed(out, row->verdict, metric_fails(row->metric));
    end_cell(out, "<br>", trend_of(page, row));
    g_string_append_c(out, '\n');
}

/* A sweep's long names stay out of its table, so that its figures fit a phone. */
static void add_paragraph(GString *out, const DigestLine *line)
{
    markdown_code(out, line->name, false);
    const Row *row = line->row;
    if (row) {
        const char *base = row->value[SIDE_BASE], *head = row->value[SIDE_HEAD];
        g_autofree char *figures = g_strdup_printf("%s → %s; %s", *base ? base : "none",
                                                   *head ? head : "none", row->verdict);
        markdown_text(g_string_append(out, ": "), figures);
    }
    add_words(out, line);
    g_string_append(out, "\n\n");
}

/* The shown items of a kind, appended to a list that borrows them. */
static GPtrArray *with_shown(GPtrArray *list, const Section *section, ItemKind kind)
{
    for (guint i = 0; i < section->shown[kind]; i++)
        g_ptr_array_add(list, section->items[kind]->pdata[i]);
    return list;
}

static bool is_in_table(const DigestLine *line)
{
    return line && line->kind != LINE_SWEEP && line->kind != LINE_PART_OF_SIZE;
}

static bool share_a_table(const DigestLine *a, const DigestLine *b)
{
    return is_in_table(a) && is_in_table(b) && (a->kind == LINE_SIZE) == (b->kind == LINE_SIZE);
}

static void add_lines(const Page *page, const GPtrArray *lines)
{
    bool with_trend = false;
    FOR_EACH (const DigestLine, line, lines)
        with_trend = with_trend || *trend_of(page, line->row);
    for (guint i = 0; i < lines->len; i++) {
        const DigestLine *line = lines->pdata[i];
        if (!is_in_table(line)) {
            add_paragraph(page->out, line);
            continue;
        }
        if (i == 0 || !share_a_table(lines->pdata[i - 1], line))
            g_string_append_printf(
                page->out, "|%s|Base|Head|Change|Verdict%s|\n|:--|--:|--:|--:|:--|\n",
                line->kind == LINE_SIZE ? "Size" : "Metric", with_trend ? ", trend" : "");
        add_row(page, line);
        if (!share_a_table(line, list_at(lines, i + 1)))
            g_string_append_c(page->out, '\n');
    }
}

/* A finding's detail may quote a log, which may hold a secret that nothing marks as one. Markdown
 * is made to be posted, so it holds none. */
static void add_findings(const Page *page, const Section *section, ItemKind kind)
{
    GString *out = page->out;
    const char *link = page->options->link;
    static const char *const labels[] = {"Note", "Warning", "Invalid", "Error"};
    for (guint i = 0; i < section->shown[kind]; i++) {
        const Finding *finding = section->items[kind]->pdata[i];
        g_string_append_printf(out, "**%s:** ", labels[finding->severity]);
        if (finding->benchmark) {
            markdown_code(out, finding->benchmark, false);
            g_string_append(out, ": ");
        }
        markdown_sentence(out, finding->message);
        g_string_append(out, "\n\n");
        if (finding->detail && link)
            g_string_append_printf(out, "[The job's log](%s) has the details.\n\n", link);
        else if (finding->detail)
            g_string_append(out, "The run's log has the details.\n\n");
    }
}

static void add_explaining_table(GString *out, const Explanation *explanation)
{
    g_string_append_c(out, '|');
    FOR_EACH_TEXT (column, explanation->columns)
        add_cell(out, column);
    g_string_append(out, "\n|:--|");
    for (guint i = 1; explanation->columns[i]; i++)
        g_string_append(out, "--:|");

    guint count = explanation->rows->len, shown = MIN(count, MOST_EXPLAINING_ROWS);
    for (guint i = 0; i < shown; i++) {
        GStrv cells = explanation->rows->pdata[i];
        markdown_code(g_string_append(out, "\n|"), cells[0], true);
        g_string_append_c(out, '|');
        FOR_EACH_TEXT (cell, cells + 1)
            add_cell(out, cell);
    }
    if (shown < count)
        g_string_append_printf(out, "\n|and %u more|", count - shown);
    g_string_append(out, "\n\n");
}

/* The table of a minor explanation holds paths on the runner, so it is not posted. */
static void add_explanations(GString *out, const Section *section, ItemKind kind)
{
    for (guint i = 0; i < section->shown[kind]; i++) {
        const Explanation *explanation = section->items[kind]->pdata[i];
        g_string_append_printf(out, "**%s:** ", explanation->topic);
        markdown_sentence(out, explanation->text);
        g_string_append(out, "\n\n");
        if (!strv_empty(explanation->columns) && !explanation->minor)
            add_explaining_table(out, explanation);
    }
}

static void add_fold(GString *out, const Section *section, ItemKind kind, const char *title)
{
    if (!section->shown[kind])
        return;
    g_string_append_printf(out, "<details><summary>%s</summary>\n\n", title);
    add_explanations(out, section, kind);
    g_string_append(out, "</details>\n\n");
}

static void add_folds(const Page *page, const Section *section)
{
    g_autoptr(GPtrArray) rest = with_shown(g_ptr_array_new(), section, ITEM_FAILING_ROW);
    if (with_shown(rest, section, ITEM_OTHER_ROW)->len) {
        g_string_append_printf(page->out, "<details><summary>%s%s</summary>\n\n",
                               section->shown[ITEM_ROW] ? "And " : "", section->digest->summary);
        add_lines(page, rest);
        g_string_append(page->out, "</details>\n\n");
    }
    add_fold(page->out, section, ITEM_EVIDENCE, "What differs in the code");
    add_fold(page->out, section, ITEM_DETAIL, "How it was built and run");
}

static void add_omissions(GString *out, const Section *section)
{
    g_autoptr(GString) counts = g_string_new(NULL);
    for (ItemKind kind = 0; kind < ITEM_KINDS; kind++) {
        guint count = section->items[kind]->len - section->shown[kind];
        if (count)
            text_add(counts, ", ", "%u %s%s", count, kinds[kind].noun, plural(count));
    }
    if (counts->len)
        g_string_append_printf(out, "_Left out for space: %s. The result file has them all._\n\n",
                               counts->str);
}

static void add_section(const Page *page, const Section *section)
{
    GString *out = page->out;
    if (page->sections->len > 1) {
        g_autofree char *title = view_title(section->comparison);
        markdown_text(g_string_append(out, "#### "), title);
        g_string_append(out, "\n\n");
    }
    g_autoptr(GPtrArray) changed = with_shown(g_ptr_array_new(), section, ITEM_ROW);
    add_findings(page, section, ITEM_FAULT);
    add_lines(page, changed);
    add_explanations(out, section, ITEM_EXPLANATION);
    add_findings(page, section, ITEM_REMARK);
    add_folds(page, section);
    add_omissions(out, section);
}

/* Sections that share a machine or their commits say so once. */
static void add_fact(GString *out, const char *label, const char *text)
{
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "- **%s:** ", label);
    markdown_text(line, text);
    g_string_append_c(line, '\n');
    if (*text && !strstr(out->str, line->str))
        g_string_append(out, line->str);
}

static void add_side(GString *out, const char *label, const Revision *revision, const char *remark)
{
    g_autofree char *name = view_revision(revision);
    g_autofree char *text = g_strjoin(" · ", name, *name ? remark : NULL, NULL);
    add_fact(out, label, text);
}

static void add_provenance(const Page *page, guint sections)
{
    const char *pushed = page->result->origin.pull_request_head;
    g_autofree char *for_push = pushed ? g_strdup_printf("for the push of %.12s", pushed) : NULL;
    g_autoptr(GString) facts = g_string_new(NULL);
    for (guint i = 0; i < sections; i++) {
        const Section *section = page->sections->pdata[i];
        g_autofree char *hardware = view_hardware(&section->comparison->hardware);
        add_fact(facts, "Hardware", hardware);
    }
    for (guint i = 0; i < sections; i++) {
        const Comparison *comparison = ((Section *)page->sections->pdata[i])->comparison;
        add_side(facts, "Base", &comparison->sides[SIDE_BASE], comparison->rule);
        add_side(facts, "Head", &comparison->sides[SIDE_HEAD], for_push);
    }
    if (page->options->link)
        g_string_append_printf(facts, "- [The workflow run](%s)\n", page->options->link);
    g_string_append_printf(page->out, "---\n\n%s\n", facts->str);
}

static void add_headline(GString *out, const Result *result)
{
    static const char *const signs[] = {
        [RUN_IDENTICAL] = "✅",  [RUN_PASS] = "✅",    [RUN_INCONCLUSIVE] = "❔",
        [RUN_REGRESSION] = "❌", [RUN_INVALID] = "⛔", [RUN_ERROR] = "⛔",
    };
    g_autofree char *headline = view_headline(result);
    g_string_append_printf(out, "### %s ", signs[view_verdict(result)]);
    markdown_sentence(out, headline);
    if (result->gate)
        markdown_code(g_string_append(out, " · "), result->gate, false);
    g_string_append(out, "\n\n");
}

/* The allowance bounds the number of sections too, so that any result fits. */
static size_t render(const Page *page, guint allowance)
{
    guint sections = MIN(page->sections->len, MIN(allowance, MOST_SECTIONS));
    add_headline(g_string_truncate(page->out, 0), page->result);
    for (guint i = 0; i < sections; i++) {
        section_allow(page->sections->pdata[i], allowance);
        add_section(page, page->sections->pdata[i]);
    }
    if (sections < page->sections->len)
        g_string_append_printf(page->out, "_Left out for space: %u of %u sections._\n\n",
                               page->sections->len - sections, page->sections->len);
    add_provenance(page, sections);
    g_autofree char *repeat = view_repeat(page->result);
    if (repeat)
        markdown_block(g_string_append(page->out, "To repeat it locally:\n\n"), repeat);
    return page->out->len;
}

static guint largest_allowance(const Page *page, size_t limit)
{
    guint fits = 0, too_many = (guint)(limit / 16); /* no item takes fewer bytes */
    while (too_many - fits > 1) {
        guint middle = (fits + too_many) / 2;
        if (render(page, middle) <= limit)
            fits = middle;
        else
            too_many = middle;
    }
    return fits;
}

char *report_markdown(const Result *result, const MarkdownOptions *options)
{
    g_autoptr(GPtrArray) sections = g_ptr_array_new_with_free_func(section_free);
    g_autoptr(GPtrArray) comparisons = view_comparisons(result);
    FOR_EACH (const Comparison, comparison, comparisons)
        g_ptr_array_add(sections, section_new(comparison));

    Page page = {result, options ? options : &(MarkdownOptions){0}, sections, g_string_new(NULL)};
    size_t limit = page.options->limit;
    render(&page, limit ? largest_allowance(&page, limit) : G_MAXUINT);
    return g_string_free(page.out, FALSE);
}
