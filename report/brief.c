#include "report/brief.h"

#include "report/view.h"
#include "util/list.h"
#include "util/text.h"

#define MOST_ITEMS 10

static void add_text(cJSON *object, const char *name, const char *text)
{
    g_autofree char *inert = text && *text ? text_inert(text) : NULL;
    if (inert)
        cJSON_AddStringToObject(object, name, inert);
}

static void write_row(cJSON *object, const Row *row)
{
    add_text(object, "id", row->metric->id);
    add_text(object, "verdict", row->verdict);
    add_text(object, "change", row->change);
    FOR_EACH_SIDE (side)
        add_text(object, side_names[side], row->value[side]);
    add_text(object, "cause", row->cause);
}

static void write_finding(cJSON *object, const Finding *finding)
{
    add_text(object, "severity", severity_names[finding->severity]);
    add_text(object, "benchmark", finding->benchmark);
    add_text(object, "message", finding->message);
}

typedef struct {
    bool improved, unverified;
} Gains;

static Gains gather(const Result *result, cJSON *moved, cJSON *findings)
{
    Gains gains = {0};
    FOR_EACH (const Comparison, comparison, result->comparisons) {
        g_autoptr(GPtrArray) rows = view_rows(comparison);
        FOR_EACH (const Row, row, rows) {
            gains.improved |= row->metric->gated && row->metric->verdict == VERDICT_IMPROVEMENT;
            gains.unverified |= row->metric->unverified != NULL;
            if (row_notable(row) && (row->metric->gated || row->unjudged || *row->cause))
                write_row(json_add_item(moved), row);
        }
        for (int severity = SEVERITY_ERROR; severity >= SEVERITY_NOTE; severity--) {
            FOR_EACH (const Finding, finding, comparison->findings) {
                if ((int)finding->severity == severity)
                    write_finding(json_add_item(findings), finding);
            }
        }
    }
    return gains;
}

/* The run again, under a new seed. With `edited`, on the work tree in place of head's commit. */
static char *run_again(const Result *result, bool edited)
{
    if (!result->repeat || result->kind != KIND_RUN)
        return g_strdup(result->repeat);
    g_autoptr(GRegex) seed = g_regex_new(" --seed \\d+$", 0, 0, NULL);
    g_autoptr(GRegex) head = g_regex_new("^\\S+ run(?: --base \\w+)?\\K --head \\w+", 0, 0, NULL);
    g_autofree char *unseeded = g_regex_replace_literal(seed, result->repeat, -1, 0, "", 0, NULL);
    return edited ? g_regex_replace_literal(head, unseeded, -1, 0, " --dirty", 0, NULL)
                  : g_steal_pointer(&unseeded);
}

static void add_next_step(cJSON *brief, const Result *result, Gains gains)
{
    static const char *const advice[] = {
        [RUN_IDENTICAL] = "Change something that the benchmarks use.",
        [RUN_PASS] = "Nothing got faster. Keep the change only if it is wanted for another reason.",
        [RUN_INCONCLUSIVE] = "Measure again on a quieter machine, or with a larger `budget:`.",
        [RUN_REGRESSION] = "Remove the cause, or undo the change.",
        [RUN_INVALID] = "Make the two sides comparable: see the findings.",
        [RUN_ERROR] = "Mend what the findings name.",
    };
    bool gained = result->verdict == RUN_PASS && gains.improved;
    add_text(brief, "advice",
             !gained            ? advice[result->verdict]
             : gains.unverified ? "Add an `output:` check, to show that the work is still done."
                                : "Confirm the gain in a new run, unless this was one.");
    bool same_code = (gained && !gains.unverified) || result->verdict == RUN_INCONCLUSIVE;
    g_autofree char *next =
        result->verdict == RUN_ERROR ? g_strdup("noisegate check") : run_again(result, !same_code);
    add_text(brief, "next", next);
}

static void cut_short(cJSON *brief, const char *list, const char *remainder)
{
    cJSON *items = cJSON_GetObjectItem(brief, list);
    int more = cJSON_GetArraySize(items) - MOST_ITEMS;
    for (int i = 0; i < more; i++)
        cJSON_DeleteItemFromArray(items, MOST_ITEMS);
    if (more > 0)
        cJSON_AddNumberToObject(brief, remainder, more);
}

/* A line for each member, and for each item of a list. */
static char *print_brief(const cJSON *brief)
{
    GString *out = g_string_new("{");
    FOR_EACH_JSON (member, brief) {
        const cJSON *first = member->child ? member->child : member;
        g_string_append_printf(out, "\"%s\": %s", member->string, member->child ? "[\n  " : "");
        for (const cJSON *item = first; item; item = member->child ? item->next : NULL) {
            g_autofree char *text = cJSON_PrintUnformatted(item);
            g_string_append_printf(out, "%s%s", item == first ? "" : ",\n  ", text);
        }
        g_string_append_printf(out, "%s%s", member->child ? "]" : "",
                               member->next ? ",\n " : "}\n");
    }
    return g_string_free(out, FALSE);
}

char *report_brief(const Result *result)
{
    g_autoptr(cJSON) brief = cJSON_CreateObject();
    g_autofree char *headline = view_headline(result);
    add_text(brief, "verdict", run_verdict_names[result->verdict]);
    add_text(brief, "summary", headline);
    cJSON *moved = cJSON_AddArrayToObject(brief, "moved");
    Gains gains = gather(result, moved, cJSON_AddArrayToObject(brief, "findings"));
    cut_short(brief, "moved", "more_moved");
    cut_short(brief, "findings", "more_findings");
    add_next_step(brief, result, gains);
    return print_brief(brief);
}
