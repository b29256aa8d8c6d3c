#include "gate/kernels/passes.h"

#include "gate/verdict/statistics.h"
#include "util/list.h"

#include <math.h>

/* For every `stride`-th time from the `first` on, of both sides. */
typedef struct {
    double level;     /* the median of their geometric means */
    double ratio;     /* the median of the log ratios */
    double low, high; /* about two standard errors to each side of that */
} Typical;

static Typical typical_of(const GArray *base, const GArray *head, guint first, guint stride)
{
    guint count = base->len / stride, edge = (guint)fmax(count / 2.0 - sqrt(count), 0);
    g_autofree double *levels = g_new(double, count), *ratios = g_new(double, count);
    for (guint i = 0; i < count; i++) {
        double ours = g_array_index(base, double, first + i * stride);
        double theirs = g_array_index(head, double, first + i * stride);
        levels[i] = sqrt(ours * theirs);
        ratios[i] = log(theirs / ours);
    }
    values_sort(ratios, count);
    return (Typical){values_median(levels, count, NULL), sorted_median(ratios, count), ratios[edge],
                     ratios[count - 1 - edge]};
}

static double ratio_by_slices(const GArray *base, const GArray *head, guint slices)
{
    double usual = typical_of(base, head, 0, 1).ratio, ours = 0, theirs = 0;
    for (guint i = 0; i < slices; i++) {
        Typical slice = typical_of(base, head, i, slices);
        double half = exp(CLAMP(usual, slice.low, slice.high) / 2);
        ours += slice.level / half;
        theirs += slice.level * half;
    }
    return log(theirs / ours);
}

static void match(Reading *base, Reading *head)
{
    guint count = base->passes->len;
    if (head->passes->len != count) { /* base may have been matched with another arm */
        base->value = values_mean((double *)base->passes->data, count);
        return;
    }
    Typical pass = typical_of(base->passes, head->passes, 0, 1);
    if (base->slices->len && base->slices->len == head->slices->len)
        pass.ratio = ratio_by_slices(base->slices, head->slices, base->slices->len / count);
    base->value = pass.level * exp(-pass.ratio / 2);
    head->value = pass.level * exp(pass.ratio / 2);
}

void passes_match(Readings *base, Readings *head)
{
    g_autoptr(GHashTable) by_id = table_by_text(NULL);
    FOR_EACH (Reading, ours, base) {
        if (ours->passes->len)
            g_hash_table_insert(by_id, reading_id(ours, NULL), ours);
    }
    FOR_EACH (Reading, theirs, head) {
        g_autofree char *id = theirs->passes->len ? reading_id(theirs, NULL) : NULL;
        Reading *ours = id ? g_hash_table_lookup(by_id, id) : NULL;
        if (ours)
            match(ours, theirs);
    }
}
