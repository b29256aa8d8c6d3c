#include "report/suites.h"

#include "gate/verdict/parts.h"
#include "gate/verdict/statistics.h"
#include "report/figures.h"
#include "util/list.h"

#include <math.h>

#define FEWEST_CASES 5
#define MOST_PAIRS_USED 256

static void suite_free(void *data)
{
    Suite *suite = data;
    g_free(suite->name);
    g_ptr_array_unref(suite->cases);
    g_free(suite);
}

/* The cases of one process share its noise, so each pair of processes gives one value: the mean of
 * its cases' log ratios. Returns how many pairs measured every case. */
static size_t pair_means(const GPtrArray *cases, double *means)
{
    size_t count = 0;
    for (guint pair = 0; pair < MOST_PAIRS_USED; pair++) {
        double sum = 0;
        FOR_EACH (const Metric, metric, cases) {
            if (pair >= metric->samples.first->len)
                return count;
            sum += log(*metric_sample(metric, SIDE_HEAD, pair) /
                       *metric_sample(metric, SIDE_BASE, pair));
        }
        if (isfinite(sum))
            means[count++] = sum / cases->len;
    }
    return count;
}

/* Without enough samples, it takes the mean of the cases' own intervals, which is wider. */
static void estimate(Suite *suite)
{
    double means[MOST_PAIRS_USED], centre = 0, low = 0, high = 0;
    size_t count = pair_means(suite->cases, means);
    if (count && signed_rank_cutoff(count, INTERVAL_ALPHA)) {
        values_sort(means, count);
        centre = hodges_lehmann(means, count);
        low = signed_rank_lower(means, count, INTERVAL_ALPHA);
        high = signed_rank_upper(means, count, INTERVAL_ALPHA);
    } else {
        FOR_EACH (const Metric, metric, suite->cases) {
            centre += log1p(metric->change) / suite->cases->len;
            low += log1p(metric->low) / suite->cases->len;
            high += log1p(metric->high) / suite->cases->len;
        }
    }
    suite->change = expm1(centre);
    suite->low = expm1(low);
    suite->high = expm1(high);
}

static bool is_case(const Metric *metric)
{
    bool own_work = metric->source == SOURCE_PROCESS
                        ? metric_is_time(metric)
                        : metric->source != SOURCE_KERNEL && metric->source != SOURCE_ARTIFACT;
    return own_work && metric->gated && !metric->derived && metric->change > -1;
}

GPtrArray *suites_find(const Comparison *comparison)
{
    GPtrArray *suites = g_ptr_array_new_with_free_func(suite_free);
    g_autoptr(GHashTable) wholes = parts_index(comparison->metrics);
    g_autoptr(GHashTable) by_kind = table_by_text(NULL);
    FOR_EACH (Metric, metric, comparison->metrics) {
        if (!is_case(metric) || g_hash_table_contains(wholes, metric))
            continue;
        g_autofree char *name = g_strdup_printf("%.*s/*:%s", (int)strcspn(metric->id, "/:"),
                                                metric->id, metric_measure(metric));
        char *kind = g_strjoin(" ", name, metric->unit, better_names[metric->better], NULL);
        Suite *suite = g_hash_table_lookup(by_kind, kind);
        if (!suite) {
            suite = g_memdup2(&(Suite){g_steal_pointer(&name), g_ptr_array_new()}, sizeof *suite);
            g_ptr_array_add(suites, suite);
        }
        g_hash_table_insert(by_kind, kind, suite);
        suite->size++;
        if (metric->low > -1 && isfinite(metric->high))
            g_ptr_array_add(suite->cases, metric);
    }
    for (guint i = suites->len; i-- > 0;) {
        Suite *suite = suites->pdata[i];
        if (suite->cases->len < FEWEST_CASES)
            g_ptr_array_remove_index(suites, i);
        else
            estimate(suite);
    }
    return suites;
}

double suite_worsening(const Suite *suite)
{
    const Metric *first = suite->cases->pdata[0];
    if (suite->low <= 0 && suite->high >= 0)
        return 0;
    return first->better == BETTER_HIGHER ? -suite->change : suite->change;
}

char *suite_trend(const Suite *suite)
{
    static const char *const words[2][2] = {{"better", "worse"}, {"faster", "slower"}};
    const Metric *first = suite->cases->pdata[0];
    double worsening = suite_worsening(suite);
    g_autofree char *size = figure_share(worsening);
    if (worsening == 0)
        return figure_change(suite->change);
    return g_strjoin(" ", size, words[metric_is_time(first)][worsening > 0], NULL);
}
