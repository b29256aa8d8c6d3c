#include "report/junit.h"

#include "report/view.h"
#include "util/list.h"
#include "util/text.h"

typedef enum { CASE_PASSED, CASE_FAILED, CASE_BROKEN, CASE_SKIPPED, CASE_STATES } CaseState;

typedef struct {
    GString *cases;
    guint total, count[CASE_STATES];
} Suite;

/* XML has no way to write most control characters, nor U+FFFE and U+FFFF. */
static char *xml_text(const char *text)
{
    g_auto(GStrv) lines = text_inert_lines(text ? text : "");
    GString *xml = g_string_new(NULL);
    FOR_EACH_TEXT (line, lines) {
        g_autofree char *escaped = g_markup_escape_text(line, -1);
        text_add(xml, "&#10;", "%s", escaped);
    }
    g_string_replace(xml, "\uFFFE", "\uFFFD", 0);
    g_string_replace(xml, "\uFFFF", "\uFFFD", 0);
    return g_string_free(xml, FALSE);
}

static void add_case(Suite *suite, CaseState state, const char *group, const char *name,
                     const char *message, const char *detail)
{
    static const char *const elements[] = {
        [CASE_FAILED] = "failure", [CASE_BROKEN] = "error", [CASE_SKIPPED] = "skipped"};
    g_autofree char *xml_group = xml_text(group ? group : "noisegate");
    g_autofree char *xml_name = xml_text(name);
    g_autofree char *xml_message = xml_text(message);
    g_autofree char *xml_detail = xml_text(detail ? detail : message);

    g_string_append_printf(suite->cases, "    <testcase classname=\"%s\" name=\"%s\">\n", xml_group,
                           xml_name);
    if (state == CASE_PASSED)
        g_string_append_printf(suite->cases, "      <system-out>%s</system-out>\n", xml_detail);
    else
        g_string_append_printf(suite->cases, "      <%s message=\"%s\">%s</%s>\n", elements[state],
                               xml_message, xml_detail, elements[state]);
    g_string_append(suite->cases, "    </testcase>\n");
    suite->total++;
    suite->count[state]++;
}

static CaseState metric_state(const Result *result, const Metric *metric)
{
    if (metric->verdict == VERDICT_INCONCLUSIVE)
        return result->fail_inconclusive ? CASE_FAILED : CASE_SKIPPED;
    return metric_fails(metric) ? CASE_FAILED : CASE_PASSED;
}

static void add_row(Suite *suite, const Result *result, const Row *row)
{
    g_autofree char *message =
        g_strchomp(g_strdup_printf("%s: %s to %s, %s %s %s", row->verdict, row->value[SIDE_BASE],
                                   row->value[SIDE_HEAD], row->change, row->interval, row->remark));
    add_case(suite, metric_state(result, row->metric), row->metric->benchmark, row->metric->id,
             message, *row->cause ? row->cause : NULL);
}

static void append_suite(GString *out, const Result *result, const Comparison *comparison)
{
    g_autoptr(GString) cases = g_string_new(NULL);
    Suite suite = {cases};
    FOR_EACH (const Finding, finding, comparison->findings) {
        if (finding->severity >= SEVERITY_INVALID)
            add_case(&suite, CASE_BROKEN, finding->benchmark, severity_names[finding->severity],
                     finding->message, finding->detail);
    }
    g_autoptr(GPtrArray) rows = view_rows(comparison);
    FOR_EACH (const Row, row, rows) {
        if (row->metric->gated)
            add_row(&suite, result, row);
    }
    /* Most readers of JUnit take a file without cases for a broken test run. */
    if (suite.total == 0) {
        g_autofree char *headline = view_headline(result);
        add_case(&suite, CASE_PASSED, NULL, "nothing to measure", headline, NULL);
    }

    g_autofree char *title = view_title(comparison);
    g_autofree char *name = xml_text(title);
    g_string_append_printf(out,
                           "  <testsuite name=\"%s\" tests=\"%u\" failures=\"%u\" errors=\"%u\" "
                           "skipped=\"%u\">\n%s  </testsuite>\n",
                           name, suite.total, suite.count[CASE_FAILED], suite.count[CASE_BROKEN],
                           suite.count[CASE_SKIPPED], cases->str);
}

char *report_junit(const Result *result)
{
    GString *out = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                                "<testsuites name=\"noisegate\">\n");
    FOR_EACH (const Comparison, comparison, result->comparisons)
        append_suite(out, result, comparison);
    g_string_append(out, "</testsuites>\n");
    return g_string_free(out, FALSE);
}
