/* The search for what made a metric worse or better, along a line of commits numbered from 0. The
 * older end of a span is called good and the newer one bad, whichever way the metric went.
 *
 * Halving only proposes. Whatever is blamed has then been measured afresh against the commit before
 * it, and found to differ for certain. So a wrong turn in the noise costs time, and at worst turns
 * a commit into a range. */
#pragma once

#include "gate/model/metric.h"

/* The commits after `good`, up to and including `bad`. */
typedef struct {
    guint good, bad;
} Span;

/* Compares a span's ends, and gives a metric that outlives the search. `threshold` is NaN for the
 * project's own. NULL steps over the commit `span.bad` or, with `error` set, ends the search. */
typedef const Metric *SpanMeasure(Span span, double threshold, void *data, GError **error);

typedef struct {
    Span span;
    const Metric *metric; /* the change measured across it */
    bool untestable;      /* it is a range because no commit inside it could be measured */
} Suspect;

typedef struct {
    const Metric *ends; /* NULL if they could not be compared */
    GArray *suspects;   /* of Suspect, oldest first; empty unless `ends` shows what is sought */
} Bisection;

#define BISECT_EITHER VERDICT_INCONCLUSIVE

/* `sought` is VERDICT_REGRESSION, VERDICT_IMPROVEMENT, or BISECT_EITHER for what the ends show. */
bool bisection_run(Bisection *bisection, guint last, Verdict sought, SpanMeasure *measure,
                   void *data, GError **error);

void bisection_clear(Bisection *bisection);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bisection, bisection_clear)
