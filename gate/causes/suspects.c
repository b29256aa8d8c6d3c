#include "gate/causes/suspects.h"

#include "gate/causes/traits.h"
#include "gate/kernels/match.h"
#include "gate/kernels/short_name.h"
#include "gate/verdict/parts.h"
#include "util/list.h"

#include <math.h>

#define LEAST_SHARE 0.01

/* Of the change in its whole, for a kernel that has no verdict of its own to go by. */
#define LEAST_PART 0.1

/* A gain by this factor is checked for skipped work. It is under 2, since a kernel whose work is
 * halved may not be quite twice as fast. */
#define SUSPICIOUS_GAIN 1.5

bool metric_is_worse(const Metric *metric)
{
    return (metric_moved(metric) || metric->verdict == VERDICT_ACCEPTED) &&
           metric_worsening(metric) > 0;
}

static bool has_moved(const Metric *metric)
{
    return metric_is_worse(metric) || metric_moved(metric);
}

bool run_regressed(const Comparison *comparison, const BenchmarkRun *run)
{
    FOR_EACH (const Metric, metric, comparison->metrics) {
        if (metric->gated && (metric_is_worse(metric) || metric->verdict == VERDICT_REGRESSION) &&
            run_has_metric(run, metric))
            return true;
    }
    return false;
}

bool row_has_fact(const Metric *row, Side side, const char *name, const char *value)
{
    const char *fact = facts_get(row->facts[side], name);
    g_auto(GStrv) values = g_strsplit(fact ? fact : "", "/", -1);
    return strv_has(values, value);
}

double row_launches(const Metric *row, Side side)
{
    const char *launches = row ? facts_get(row->facts[side], FACT_LAUNCHES) : NULL;
    return launches ? g_ascii_strtod(launches, NULL) : 0;
}

Metric *suspect_row(const Suspect *suspect)
{
    return suspect->rows[suspect->rows[SIDE_HEAD] ? SIDE_HEAD : SIDE_BASE];
}

static double time_in(const Metric *row, Side side)
{
    return row ? parts_time(row, side) : 0;
}

static bool is_kernel(const Metric *row)
{
    return row->symbol[SIDE_BASE] || row->symbol[SIDE_HEAD];
}

/* Its id without its whole's and the measure. */
static char *name_in(const Metric *whole, const Metric *row)
{
    const char *start = parts_own_id(row, whole);
    return g_strndup(start, metric_measure(row) - 1 - start);
}

static void suspect_free(void *data)
{
    Suspect *suspect = data;
    FOR_EACH_SIDE (side) {
        g_free(suspect->names[side]);
        g_strfreev(suspect->others[side]);
        g_free(suspect->listings[side]);
    }
    g_ptr_array_unref(suspect->repeats);
    g_ptr_array_unref(suspect->counters);
    g_free(suspect->cause);
    g_free(suspect);
}

/* The search among the kernels of one whole. A stray is a kernel that only one side has. */
typedef struct {
    GPtrArray *suspects;
    GHashTable *short_names;
    BenchmarkRun *run;
    bool all, regressed;
    Metric *whole;
    GPtrArray *strays[SIDE_COUNT]; /* of Metric, longest first */
} Search;

static const char *short_name(const Search *search, const Metric *row)
{
    g_autofree char *name = name_in(search->whole, row);
    return g_hash_table_lookup(search->short_names, name);
}

static bool is_wanted(const Search *search, const Suspect *suspect)
{
    if (suspect->slow == SIDE_HEAD)
        return search->regressed;
    return suspect->run->output.status == OUTPUT_UNCHECKED && suspect->rows[SIDE_HEAD] &&
           suspect->rows[SIDE_HEAD]->gated && suspect->slowdown > SUSPICIOUS_GAIN;
}

/* A program's row is of one launch, unless it is a sum. Anything else is weighed by all its
 * launches, whose number may then be the cause: but not for a stray that replaces as many. */
static void consider(const Search *search, Metric *base, Metric *head, Side slow)
{
    Suspect suspect = {search->run, {base, head}, .slow = slow, .whole = search->whole};
    const Metric *slower = suspect.rows[slow], *faster = suspect.rows[!slow];
    bool judged = base == head && !metric_is_of_case(search->whole);
    bool summed = !judged || !g_str_equal(metric_measure(slower), MEASURE_KERNEL);
    suspect.slowdown = summed ? time_in(slower, slow) / time_in(faster, !slow)
                              : slower->value[slow] / faster->value[!slow];
    suspect.cost = time_in(slower, slow) * (1 - 1 / suspect.slowdown);
    suspect.moved = fabs(search->whole->value[SIDE_HEAD] - search->whole->value[SIDE_BASE]);
    if (!(judged || suspect.cost > LEAST_PART * suspect.moved) ||
        !(search->all || is_wanted(search, &suspect)))
        return;
    suspect.counters = record_list_new();
    suspect.repeats = g_ptr_array_new_with_free_func(suspect_free);
    bool more = search->strays[slow]->len > search->strays[!slow]->len;
    bool counted =
        faster ? summed && row_launches(slower, slow) != row_launches(faster, !slow) : more;
    FOR_EACH_SIDE (side) {
        if (counted)
            traits_get(suspect.counters, LAUNCHES, UNIT_PLAIN, 0)->value[side] =
                row_launches(suspect.rows[side], side);
        if (suspect.rows[side])
            suspect.names[side] = g_strdup(short_name(search, suspect.rows[side]));
        FOR_EACH (const Metric, stray, search->strays[side]) {
            if (stray != suspect.rows[side])
                strv_add_once(&suspect.others[side], short_name(search, stray));
        }
    }
    g_ptr_array_add(search->suspects, g_memdup2(&suspect, sizeof suspect));
}

static int by_time(const void *first, const void *second)
{
    const Metric *a = *(Metric *const *)first, *b = *(Metric *const *)second;
    Side side = a->symbol[SIDE_HEAD] ? SIDE_HEAD : SIDE_BASE;
    return ORDER(time_in(b, side), time_in(a, side));
}

/* The index of the first that is of the same template as `kernel`, or else their number. */
static guint find_instance(const GPtrArray *strays, const Metric *kernel, const Metric *whole)
{
    const char *bracket = strchr(parts_own_id(kernel, whole), '<');
    for (guint i = 0; bracket && i < strays->len; i++) {
        const Metric *stray = strays->pdata[i];
        if (strncmp(stray->id, kernel->id, bracket + 1 - kernel->id) == 0)
            return i;
    }
    return strays->len;
}

static bool dominates(const GPtrArray *strays, Side side)
{
    double sum = 0;
    FOR_EACH (const Metric, stray, strays)
        sum += time_in(stray, side);
    return time_in(strays->pdata[0], side) >= 0.75 * sum;
}

/* Instances of one template are paired first, longest with longest. So are the rest, for as long as
 * they are launched equally often, and each side has as many or each is most of what is left. The
 * counters of one kernel say nothing against those of another that does only part of its work. */
static void pair_strays(const Search *search, Side slow)
{
    g_autoptr(GPtrArray) gone = g_ptr_array_copy(search->strays[SIDE_BASE], NULL, NULL);
    g_autoptr(GPtrArray) came = g_ptr_array_new();
    FOR_EACH (Metric, stray, search->strays[SIDE_HEAD]) {
        guint at = find_instance(gone, stray, search->whole);
        if (at < gone->len)
            consider(search, g_ptr_array_remove_index(gone, at), stray, slow);
        else
            g_ptr_array_add(came, stray);
    }
    while (gone->len && came->len &&
           row_launches(gone->pdata[0], SIDE_BASE) == row_launches(came->pdata[0], SIDE_HEAD) &&
           (gone->len == came->len || (dominates(gone, SIDE_BASE) && dominates(came, SIDE_HEAD))))
        consider(search, g_ptr_array_remove_index(gone, 0), g_ptr_array_remove_index(came, 0),
                 slow);
    FOR_EACH (Metric, stray, slow == SIDE_HEAD ? came : gone)
        consider(search, slow == SIDE_BASE ? stray : NULL, slow == SIDE_HEAD ? stray : NULL, slow);
}

/* A case's kernels are suspects if the case moved. A program's have verdicts of their own, except
 * for strays, which show only in its total. */
static void search_whole(Search search, const GPtrArray *kernels)
{
    const Metric *whole = search.whole;
    bool moved = has_moved(whole) && (whole->gated || metric_is_of_case(whole));
    Side slow = moved && metric_is_worse(whole) ? SIDE_HEAD : SIDE_BASE;
    g_autoptr(GPtrArray) gone = g_ptr_array_new(), came = g_ptr_array_new();
    FOR_EACH (Metric, row, moved ? kernels : NULL) {
        Side side = row->symbol[SIDE_HEAD] ? SIDE_HEAD : SIDE_BASE;
        if (!row->symbol[!side] && time_in(row, side) >= whole->value[side] * LEAST_SHARE)
            g_ptr_array_add(side == SIDE_HEAD ? came : gone, row);
    }
    g_ptr_array_sort(search.strays[SIDE_BASE] = gone, by_time);
    g_ptr_array_sort(search.strays[SIDE_HEAD] = came, by_time);
    pair_strays(&search, slow);
    FOR_EACH (Metric, row, kernels) {
        if (!row->symbol[SIDE_BASE] || !row->symbol[SIDE_HEAD])
            continue;
        if (metric_is_of_case(whole) && moved)
            consider(&search, row, row, slow);
        else if (!metric_is_of_case(whole) && has_moved(row) &&
                 (row->gated || row->share >= LEAST_SHARE))
            consider(&search, row, row, metric_is_worse(row) ? SIDE_HEAD : SIDE_BASE);
    }
}

static void search_run(Search search, const GPtrArray *metrics, GHashTable *wholes)
{
    g_autoptr(GHashTable) kernels_of =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    FOR_EACH (Metric, row, metrics) {
        if (!is_kernel(row) || !run_has_metric(search.run, row))
            continue;
        Metric *whole = g_hash_table_lookup(wholes, row);
        if (!g_hash_table_contains(kernels_of, whole))
            g_hash_table_insert(kernels_of, whole, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(kernels_of, whole), row);
    }
    FOR_EACH (Metric, whole, metrics) {
        search.whole = whole;
        if (g_hash_table_contains(kernels_of, whole))
            search_whole(search, g_hash_table_lookup(kernels_of, whole));
    }
}

/* Regressions go first. */
static int by_cost(const void *first, const void *second)
{
    const Suspect *a = *(Suspect *const *)first, *b = *(Suspect *const *)second;
    return a->slow != b->slow ? (int)b->slow - (int)a->slow : ORDER(b->cost, a->cost);
}

static gboolean is_repeat(const void *first, const void *second)
{
    const Suspect *a = first, *b = second;
    FOR_EACH_SIDE (side) {
        if ((a->rows[side] ? a->rows[side]->symbol[side] : NULL) !=
            (b->rows[side] ? b->rows[side]->symbol[side] : NULL))
            return false;
    }
    return a->run == b->run && a->slow == b->slow && metric_is_of_case(a->whole) &&
           metric_is_of_case(b->whole);
}

GPtrArray *suspects_find(const Comparison *comparison, bool all)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    g_autoptr(GHashTable) wholes = parts_index(comparison->metrics);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (const Metric, row, comparison->metrics) {
        const Metric *whole = g_hash_table_lookup(wholes, row);
        if (whole && is_kernel(row))
            g_ptr_array_add(names, name_in(whole, row));
    }
    g_autoptr(GHashTable) short_names = kernel_short_names(names);
    FOR_EACH (BenchmarkRun, run, comparison->benchmarks)
        search_run((Search){found, short_names, run, all, run_regressed(comparison, run)},
                   comparison->metrics, wholes);
    g_ptr_array_sort(found, by_cost);
    g_autoptr(GHashTable) led = g_hash_table_new(NULL, NULL);
    GPtrArray *suspects = g_ptr_array_new_with_free_func(suspect_free);
    FOR_EACH (Suspect, suspect, found) {
        guint at;
        suspect->leads = g_hash_table_add(led, suspect->whole);
        bool repeats = g_ptr_array_find_with_equal_func(suspects, suspect, is_repeat, &at);
        g_ptr_array_add(repeats ? ((Suspect *)suspects->pdata[at])->repeats : suspects, suspect);
    }
    return suspects;
}
