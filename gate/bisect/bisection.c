/* Sizes here are logarithms of ratios, positive in the direction that is sought, so that
 * consecutive changes add up. */
#include "gate/bisect/bisection.h"

#include <math.h>

/* A share of the whole change that is too small to look for. It also keeps the suspects few. */
#define NEGLIGIBLE_SHARE 0.1

/* Once this many commits in a span could not be measured, those between them are not tried. */
#define MOST_UNTESTABLE 12

/* Stands in for a change from or to zero, which has no ratio. */
#define UNBOUNDED_SIZE G_LN2

typedef struct {
    SpanMeasure *measure;
    void *data;
    Verdict sought;
    GError *error; /* once set, nothing more is measured */
    bool *untestable;
    double least; /* the smallest change worth blaming a commit for */
    GArray *suspects;
} Search;

static bool is_sought(const Search *search, const Metric *metric)
{
    return metric && metric->verdict == search->sought;
}

static double size_of(const Search *search, const Metric *metric)
{
    double size = log1p(metric->change);
    if (!isfinite(size))
        return is_sought(search, metric) ? UNBOUNDED_SIZE : 0;
    bool falls = (metric->better == BETTER_HIGHER) == (search->sought == VERDICT_REGRESSION);
    return falls ? -size : size;
}

/* Measures with `size` as the threshold. A threshold is a fraction, and one size is a smaller
 * fraction as a fall (-50%) than as a rise (+100%). The smaller is used, so that both reach it. */
static const Metric *compare(Search *search, Span span, double size)
{
    if (search->error)
        return NULL;
    return search->measure(span, -expm1(-size), search->data, &search->error);
}

static guint width(Span span)
{
    return span.bad - span.good;
}

/* The commit to try next, or 0 for none. Broken commits come in stretches, so the gaps beside a
 * stretch are halved before those within it. */
static guint next_commit(const Search *search, Span span)
{
    Span outer = {0}, inner = {0};
    guint gaps = 0;
    for (Span gap = {span.good, span.good + 1}; gap.bad <= span.bad; gap.bad++) {
        if (gap.bad < span.bad && !search->untestable[gap.bad])
            continue;
        Span *widest = gap.good == span.good || gap.bad == span.bad ? &outer : &inner;
        if (width(gap) > width(*widest))
            *widest = gap;
        gap.good = gap.bad;
        gaps++;
    }
    Span chosen = width(outer) > 1 || gaps > MOST_UNTESTABLE ? outer : inner;
    return width(chosen) > 1 ? chosen.good + width(chosen) / 2 : 0;
}

/* Where the change since the span's start reaches `level`. An inconclusive step goes by its
 * estimate, which is still the better guess. */
static Span find_crossing(Search *search, Span span, double level)
{
    guint start = span.good;
    for (guint commit; !search->error && (commit = next_commit(search, span));) {
        const Metric *metric = compare(search, (Span){start, commit}, level);
        if (!metric)
            search->untestable[commit] = true;
        else if (size_of(search, metric) >= level)
            span.bad = commit;
        else
            span.good = commit;
    }
    return span;
}

/* Where the verdict matters, an inconclusive measurement gets a second chance. */
static const Metric *decide(Search *search, Span span, double size)
{
    const Metric *metric = compare(search, span, size);
    return metric && metric->verdict == VERDICT_INCONCLUSIVE ? compare(search, span, size) : metric;
}

/* The change that is sought across a span, or NULL. */
static const Metric *confirm(Search *search, Span span, double size)
{
    const Metric *metric = width(span) ? decide(search, span, size) : NULL;
    return is_sought(search, metric) ? metric : NULL;
}

/* The step that takes the change past its halfway mark, if that step counts by itself. */
static bool find_step(Search *search, const Suspect *whole, Suspect *step)
{
    double half = size_of(search, whole->metric) / 2;
    step->span = find_crossing(search, whole->span, half);
    step->untestable = width(step->span) > 1;
    step->metric = confirm(search, step->span, MIN(search->least, half));
    return step->metric != NULL;
}

/* Leaves out the commits at either end that add next to nothing. The suspect has no metric if not
 * even the whole shows the change a second time. */
static Suspect trim(Search *search, const Suspect *whole)
{
    double size = size_of(search, whole->metric);
    Span span = whole->span;
    span.good = find_crossing(search, span, size * NEGLIGIBLE_SHARE).good;
    span.bad = find_crossing(search, span, size * (1 - NEGLIGIBLE_SHARE)).bad;
    const Metric *metric =
        width(span) < width(whole->span) ? confirm(search, span, size / 2) : NULL;
    return metric ? (Suspect){span, metric}
                  : (Suspect){whole->span, confirm(search, whole->span, size / 2)};
}

static Suspect narrow(Search *search, const Suspect *whole)
{
    Suspect step;
    if (find_step(search, whole, &step))
        return step;
    Suspect range = trim(search, whole);
    return range.metric && width(range.span) > 1 && find_step(search, &range, &step) ? step : range;
}

/* Finds a suspect in a span that is known to hold the change, and then, if that one does not
 * account for the change, those on either side of it. */
static void explain(Search *search, Span span, const Metric *metric)
{
    if (!metric)
        return;
    Suspect suspect = narrow(search, &(Suspect){span, metric});
    if (!suspect.metric)
        return;
    bool more = size_of(search, metric) - size_of(search, suspect.metric) >= search->least;
    Span before = {span.good, suspect.span.good}, after = {suspect.span.bad, span.bad};
    if (more)
        explain(search, before, confirm(search, before, search->least));
    g_array_append_val(search->suspects, suspect);
    if (more)
        explain(search, after, confirm(search, after, search->least));
}

bool bisection_run(Bisection *bisection, guint last, Verdict sought, SpanMeasure *measure,
                   void *data, GError **error)
{
    g_autofree bool *untestable = g_new0(bool, last + 1);
    bisection->suspects = g_array_new(FALSE, FALSE, sizeof(Suspect));
    Search search = {measure, data, .untestable = untestable, .suspects = bisection->suspects};

    Span whole = {0, last};
    const Metric *ends = bisection->ends = decide(&search, whole, NAN);
    if (ends && (ends->verdict == VERDICT_REGRESSION || ends->verdict == VERDICT_IMPROVEMENT) &&
        (sought == BISECT_EITHER || ends->verdict == sought)) {
        search.sought = ends->verdict;
        search.least = MAX(log1p(ends->threshold), size_of(&search, ends) * NEGLIGIBLE_SHARE);
        explain(&search, whole, ends);
    }
    if (!search.error)
        return true;
    g_propagate_error(error, search.error);
    return false;
}

void bisection_clear(Bisection *bisection)
{
    g_clear_pointer(&bisection->suspects, g_array_unref);
}
