#include "gate/kernels/passes.h"

#include "gate/verdict/statistics.h"
#include "util/list.h"

#include <math.h>

static void match(Reading *base, Reading *head)
{
    guint count = base->passes->len;
    const double *ours = (double *)base->passes->data, *theirs = (double *)head->passes->data;
    if (head->passes->len != count) {
        base->value = values_mean(ours, count); /* it may have been matched with another arm */
        return;
    }
    g_autofree double *levels = g_new(double, count), *ratios = g_new(double, count);
    for (guint i = 0; i < count; i++) {
        levels[i] = sqrt(ours[i] * theirs[i]);
        ratios[i] = log(theirs[i] / ours[i]);
    }
    double level = values_median(levels, count, NULL), ratio = values_median(ratios, count, NULL);
    base->value = level * exp(-ratio / 2);
    head->value = level * exp(ratio / 2);
}

void passes_match(Readings *base, Readings *head)
{
    FOR_EACH (Reading, ours, base) {
        FOR_EACH (Reading, theirs, ours->source == SOURCE_RANGE ? head : NULL) {
            if (theirs->source == SOURCE_RANGE && g_str_equal(ours->case_name, theirs->case_name))
                match(ours, theirs);
        }
    }
}
