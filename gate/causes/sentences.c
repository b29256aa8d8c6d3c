/* What is known of a suspect, as the sentences that a report shows. */
#include "gate/causes/suspects.h"

#include "gate/kernels/match.h"
#include "gate/verdict/parts.h"
#include "util/list.h"
#include "util/text.h"

#include <math.h>

#define MOST_NAMES 3
#define LONGEST_OPERATION 48

/* Which kernel it is, and which came and went. */
static char *introduce(const Suspect *suspect)
{
    const Metric *base = suspect->rows[SIDE_BASE], *head = suspect->rows[SIDE_HEAD];
    const char *name = suspect->names[head ? SIDE_HEAD : SIDE_BASE];
    const char *former = head && base != head ? suspect->names[SIDE_BASE] : NULL;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s in %s", suspect->cost >= suspect->moved / 2 ? "Mostly" : "Partly",
                    name);
    if (former)
        g_string_append_printf(text, ", which replaces %s",
                               g_str_equal(former, name) ? "another instance of it" : former);
    if (base && head)
        g_string_append_printf(
            text, " (%+.0f%%).",
            100 * (pow(suspect->slowdown, suspect->slow == SIDE_HEAD ? 1 : -1) - 1));
    else
        g_string_append_printf(text, ", which only %s launches.", side_names[suspect->slow]);
    FOR_EACH_SIDE (side) {
        g_autofree char *names = strv_summary(suspect->others[side], MOST_NAMES);
        if (suspect->others[side])
            g_string_append_printf(text, " Only %s launches %s.", side_names[side], names);
    }
    return g_string_free(text, FALSE);
}

/* Every kernel of a program that fails has a sentence of its own, which its total would repeat. */
static void blame_whole(const Suspect *suspect, const char *cause)
{
    Metric *whole = suspect->whole, *base = suspect->rows[SIDE_BASE],
           *head = suspect->rows[SIDE_HEAD];
    if (base && head && base != head) {
        facts_printf(head->facts[SIDE_HEAD], FACT_REPLACED, "%g", parts_time(base, SIDE_BASE));
        metric_set_note(head, "it replaces one of base's");
    }
    if (!suspect->leads ||
        (!metric_is_of_case(whole) && (metric_fails(suspect_row(suspect)) || !metric_fails(whole) ||
                                       suspect->slow != SIDE_HEAD)))
        return;
    g_autofree char *lead = introduce(suspect);
    g_free(whole->cause);
    whole->cause = g_strjoin(" ", lead, *cause ? cause : NULL, NULL);
}

void cases_blame(const Comparison *comparison)
{
    g_autoptr(GPtrArray) suspects = suspects_find(comparison, true);
    FOR_EACH (const Suspect, suspect, suspects) {
        if (metric_is_of_case(suspect->whole))
            blame_whole(suspect, "");
        FOR_EACH (const Suspect, repeat, suspect->repeats)
            blame_whole(repeat, "");
    }
}

void suspect_blame(const Suspect *suspect)
{
    const SourceLine *line = &suspect->line, *launch = &suspect->launch;
    g_autoptr(GString) text = g_string_new(suspect->cause);
    if (line->file)
        g_string_append_printf(text, " " LIKELIEST_LINE, line->file, line->number);
    if (suspect->operation || launch->file) {
        g_string_append(text, " It is launched");
        g_autofree char *operation =
            suspect->operation ? text_shorten(suspect->operation, LONGEST_OPERATION) : NULL;
        if (operation)
            g_string_append_printf(text, " by %s", operation);
        if (launch->file)
            g_string_append_printf(text, " at %s:%u", launch->file, launch->number);
        g_string_append_c(text, '.');
    }
    const char *cause = g_strchug(text->str);
    Metric *row = suspect_row(suspect);
    g_free(row->cause);
    row->cause = *cause ? g_strdup(cause) : NULL;
    blame_whole(suspect, cause);

    g_autofree char *lead = introduce(suspect);
    g_autofree char *note = g_strdup_printf("%s: %s %s", metric_shown(suspect->whole), lead, cause);
    const SourceLine *best = line->file && (line->touched || !launch->touched) ? line : launch;
    run_add_place(suspect->run, best->file, best->number, note);

    g_autofree char *pointer =
        g_strdup_printf("%s That was found in %s.", cause, metric_shown(suspect->whole));
    FOR_EACH (const Suspect, repeat, suspect->repeats)
        blame_whole(repeat, *cause ? pointer : "");
}
