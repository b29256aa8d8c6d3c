#include "report/blame.h"

#include "report/figures.h"
#include "report/table.h"
#include "report/view.h"
#include "util/list.h"

#define MOST_LISTED_COMMITS 20

char *report_step(const Step *step)
{
    if (step->reason)
        return g_strdup(step->reason);
    g_autofree char *change = figure_change(step->change);
    g_autofree char *interval = figure_interval(step->low, step->high);
    return g_strdup_printf("%s%s%s in %" G_GINT64_FORMAT " pairs", *change ? change : "from zero",
                           *interval ? " " : "", interval, step->pairs);
}

static void append_commit(GString *out, Tint tint, const char *lead, const Revision *commit)
{
    g_autofree char *text = view_revision(commit);
    line_append(out, tint, "%s%s", lead, text);
}

static void append_range(GString *out, const Culprit *culprit, Tint tint)
{
    const GPtrArray *commits = culprit->commits;
    line_append(out, tint, "Somewhere in %.12s..%.12s: %s", culprit->measured.base,
                culprit->measured.head,
                culprit->untestable ? "the commits between could not be measured"
                                    : "no single commit accounts for it");
    for (guint i = 0; i < MIN(commits->len, MOST_LISTED_COMMITS); i++)
        append_commit(out, TINT_NONE, "  ", commits->pdata[i]);
    if (commits->len > MOST_LISTED_COMMITS)
        line_append(out, TINT_NONE, "  and %u more", commits->len - MOST_LISTED_COMMITS);
}

static void append_culprit(GString *out, const Blame *blame, const Culprit *culprit, Tint tint)
{
    const Revision *commit = culprit->commits->pdata[0];
    bool single = culprit->commits->len == 1;
    bool first = g_strcmp0(commit->commit, blame->commit) == 0;
    g_autofree char *lead = g_strdup_printf(first ? "First %s commit: " : "Also %s: ",
                                            blame_is_for_gain(blame) ? "better" : "bad");
    if (single)
        append_commit(out, tint, lead, commit);
    else
        append_range(out, culprit, tint);
    g_autofree char *measured = report_step(&culprit->measured);
    line_append(out, TINT_NONE, "  %s, %s", measured,
                single ? "against the commit before it" : "across the range");
    if (culprit->merge)
        line_append(out, TINT_NONE, "  merged by %.12s", culprit->merge);
}

static const char *why_nobody(const Blame *blame)
{
    const Step *ends = &blame->ends;
    if (g_str_equal(ends->outcome, verdict_names[VERDICT_REGRESSION]) || blame_is_for_gain(blame))
        return "the ends did not differ when they were measured again";
    if (g_str_equal(ends->outcome, verdict_names[VERDICT_INCONCLUSIVE]))
        return "there is too much noise to tell whether the ends differ";
    return ends->reason ? "the ends are the same"
                        : "the ends do not differ by the threshold, which --threshold lowers";
}

char *report_blame(const Blame *blame, bool colour)
{
    GString *out = g_string_new(NULL);
    Tint tint = colour ? TINT_BOLD : TINT_NONE;
    if (!blame->culprits->len)
        line_append(out, tint, "Nobody to blame: %s", why_nobody(blame));
    FOR_EACH (const Culprit, culprit, blame->culprits)
        append_culprit(out, blame, culprit, tint);
    g_autofree char *ends = report_step(&blame->ends);
    line_append(out, TINT_NONE, "%s from %.12s to %.12s: %s", blame->metric, blame->ends.base,
                blame->ends.head, ends);
    return g_string_free(out, FALSE);
}
