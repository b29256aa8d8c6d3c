#include "gate/verdict/trial.h"

#include "gate/model/aliases.h"
#include "gate/verdict/limit.h"
#include "gate/verdict/parts.h"
#include "gate/verdict/phases.h"
#include "gate/verdict/repetitions.h"
#include "gate/verdict/statistics.h"
#include "gate/verdict/stopping.h"
#include "util/list.h"

#include <math.h>

/* What one result file has room for. */
#define MOST_METRICS 120000

#define STALL_SECONDS 1e-3

/* Levels at which the verdict that follows is all but sure to agree. */
#define SURELY_BELOW 0.01
#define SURELY_ABOVE 0.002

struct Trial {
    TrialPlan plan;
    GateRules rules;     /* the plan's, whose globs also name what an alias took from them */
    GPtrArray *recorded; /* of Metric: samples as they came, never judged */
    GHashTable *by_id;
    KernelLog *kernels;
    GArray *first;     /* Side, for each pair */
    GPtrArray *judged; /* set when the trial is finished */
    Looks looks;
};

Trial *trial_new(const TrialPlan *plan)
{
    Trial *trial = g_new0(Trial, 1);
    trial->plan = *plan;
    trial->rules = *plan->rules;
    trial->rules.gate = g_strdupv(plan->rules->gate);
    trial->rules.higher = g_strdupv(plan->rules->higher);
    trial->rules.lower = g_strdupv(plan->rules->lower);
    trial->rules.aliases = plan->aliases;
    trial->looks.alpha = account_offer(plan->account);
    trial->kernels = kernel_log_new();
    trial->recorded = record_list_new();
    trial->by_id = g_hash_table_new(g_str_hash, g_str_equal);
    trial->first = g_array_new(FALSE, FALSE, sizeof(Side));
    return trial;
}

void trial_free(Trial *trial)
{
    g_strfreev(trial->rules.gate);
    g_strfreev(trial->rules.higher);
    g_strfreev(trial->rules.lower);
    g_hash_table_unref(trial->by_id);
    kernel_log_free(trial->kernels);
    g_ptr_array_unref(trial->recorded);
    g_array_unref(trial->first);
    g_clear_pointer(&trial->judged, g_ptr_array_unref);
    g_free(trial);
}

static void follow_rename(GStrv *globs, const char *given, const char *id)
{
    if (!g_str_equal(given, id) && metric_id_matches(given, *globs) &&
        !metric_id_matches(id, *globs))
        strv_add(globs, id);
}

/* GLib's own table keeps every array that it outgrows, which adds up with 100,000 cases. */
static const char *intern(const char *name)
{
    static GStringChunk *names;
    names = names ? names : g_string_chunk_new(1024);
    return name ? g_string_chunk_insert_const(names, name) : NULL;
}

static Metric *metric_for(Trial *trial, const Reading *reading)
{
    g_autofree char *given = reading_id(reading, trial->plan.row);
    g_autofree char *id = aliases_rename(trial->plan.aliases, given);
    Metric *metric = g_hash_table_lookup(trial->by_id, id);
    if (metric)
        return metric;

    g_autofree char *former = reading_former_id(reading, trial->plan.row);
    FOR_EACH_TEXT (name, ((char *[]){given, former, NULL})) {
        follow_rename(&trial->rules.gate, name, id);
        follow_rename(&trial->rules.higher, name, id);
        follow_rename(&trial->rules.lower, name, id);
    }
    metric = record_append(trial->recorded, &metric_type);
    metric->id = g_steal_pointer(&id);
    metric->benchmark = g_strdup(trial->plan.benchmark);
    metric->unit = g_strdup(reading->unit);
    metric->former_id = former ? aliases_rename(trial->plan.aliases, former) : NULL;
    metric->rounding = reading->rounding;
    metric->source = reading->source;
    metric->proposed = reading->role;
    metric->optional = reading->optional;
    FOR_EACH_VALUE (const Side, first, trial->first)
        metric_add_pair(metric, NAN, NAN, *first);
    g_hash_table_insert(trial->by_id, metric->id, metric);
    if (reading->source == SOURCE_HARNESS || reading->part)
        metric->case_name = intern(reading->case_name);
    if (g_strcmp0(reading->timer, TIMER_CASE) == 0)
        metric->former_case = intern(reading->former_case);
    return metric;
}

static bool check_alike(const Metric *metric, const Reading *reading, GError **error)
{
    if (!g_str_equal(metric->unit, reading->unit))
        return fail(error,
                    "%s came in `%s` and in `%s`, which cannot be compared; keep its unit, or give "
                    "the new measure a new name",
                    metric->id, metric->unit, reading->unit);
    if (metric->timer && reading->timer && !g_str_equal(metric->timer, reading->timer))
        return fail(error, "%s was timed by %s and by %s, and two timers are never compared",
                    metric->id, metric->timer, reading->timer);
    if (metric->better && reading->better && metric->better != reading->better)
        return fail(error, "%s says both that lower and that higher is better; keep its direction",
                    metric->id);
    return true;
}

static bool record_reading(Trial *trial, const Reading *reading, Side side, GError **error)
{
    Metric *metric = metric_for(trial, reading);
    if (metric->closed)
        return true;
    double *value = metric_sample(metric, side, trial->first->len - 1);
    if (!isfinite(reading->value))
        return fail(error, "%s is not a finite number on %s", metric->id, side_names[side]);
    if (!isnan(*value))
        return fail(error, "one process on %s gave %s twice", side_names[side], metric->id);
    if (!check_alike(metric, reading, error))
        return false;

    *value = reading->value;
    metric->timer = metric->timer ? metric->timer : g_strdup(reading->timer);
    metric->better = reading->better ? reading->better : metric->better;
    metric->proposed = MIN(metric->proposed, reading->role);
    metric->symbol[side] = reading->launches.symbol;
    metric->passes[side] = reading->passes->len;
    facts_merge(metric->facts[side], reading->facts);

    Reading *mean = repetitions_mean(reading);
    bool recorded = !mean || record_reading(trial, mean, side, error);
    record_free(mean);
    return recorded;
}

static void record_kernel(Trial *trial, const Reading *reading, Side side)
{
    g_autofree char *given = reading_id(reading, trial->plan.row);
    g_autofree char *id = kernel_rename(trial->plan.aliases, given);
    follow_rename(&trial->rules.gate, given, id);
    kernel_log_record(trial->kernels, id, trial->plan.benchmark, reading, side);
}

static bool record_side(Trial *trial, const Readings *readings, Side side, GError **error)
{
    FOR_EACH (const Reading, reading, readings) {
        if (reading->source == SOURCE_KERNEL && !reading->part)
            record_kernel(trial, reading, side);
        else if ((isfinite(reading->value) || reading->role == ROLE_TOTAL) &&
                 !record_reading(trial, reading, side, error))
            return false;
        if (trial->recorded->len + kernel_log_shapes(trial->kernels)->len > MOST_METRICS)
            return fail(error, "it yields more than the limit of %d metrics; filter its cases",
                        MOST_METRICS);
    }
    return true;
}

bool trial_add(Trial *trial, const Readings *base, const Readings *head, Side first, GError **error)
{
    g_array_append_val(trial->first, first);
    FOR_EACH (Metric, metric, trial->recorded) {
        if (!metric->closed)
            metric_add_pair(metric, NAN, NAN, first);
    }
    kernel_log_add_pair(trial->kernels, first);
    return record_side(trial, base, SIDE_BASE, error) && record_side(trial, head, SIDE_HEAD, error);
}

/* A process that leaves a result out may be the slow one, so the rest cannot stand in for it. */
static bool check_steady(const Metric *metric, GError **error)
{
    if (!metric->gated || metric->optional || !metric_is_sporadic(metric))
        return true;
    guint pairs = metric->samples.first->len;
    Side side = metric_count(metric, SIDE_BASE) % pairs ? SIDE_BASE : SIDE_HEAD;
    return fail(error, "%s came from only %u of %u processes on %s", metric->id,
                metric_count(metric, side), pairs, side_names[side]);
}

/* Copies, since what is matched and what is gated depends on how many pairs there are. */
static GPtrArray *copy_metrics(const Trial *trial, guint reach)
{
    GPtrArray *metrics = record_list_new();
    FOR_EACH (const Metric, original, trial->recorded) {
        Metric *metric = record_copy(original);
        metric->optional |= metric->source == SOURCE_PHASE && metric_is_sporadic(metric);
        g_ptr_array_add(metrics, metric);
    }
    Circumstances circumstances = trial->plan.circumstances;
    circumstances.reach = MIN(reach, MOST_PAIRS);
    circumstances.gpu = kernels_match(metrics, trial->kernels, trial->rules.iterations);
    if (!trial->plan.rivals)
        phases_match_renamed(metrics, trial->plan.row);
    policy_apply(metrics, &trial->rules, &circumstances);
    return metrics;
}

static bool check_direction(const Metric *metric, GError **error)
{
    return (!metric->gated && isnan(metric->limit)) || metric->better != BETTER_UNKNOWN ||
           fail(error,
                "%s is gated, and its unit `%s` does not say which way is better; name it "
                "under `lower_is_better:` or `higher_is_better:`, or give it a `better`",
                metric->id, metric->unit);
}

/* NULL if something is open that belongs to no case, and so needs them all. */
static GHashTable *open_among(const GPtrArray *metrics)
{
    g_autoptr(GHashTable) open = g_hash_table_new(NULL, NULL);
    FOR_EACH (const Metric, metric, metrics) {
        if (metric->closed)
            continue;
        if (!metric->case_name)
            return NULL;
        g_hash_table_add(open, (char *)metric->case_name);
        if (metric->former_case)
            g_hash_table_add(open, (char *)metric->former_case);
    }
    return g_steal_pointer(&open);
}

/* The measures of a case come from one run of it, so they close together. Those of the process as
 * a whole close with the first case that does. */
static void close_cases(Trial *trial, const GPtrArray *judged)
{
    g_autoptr(GHashTable) open = open_among(judged);
    bool any = false;
    FOR_EACH (Metric, metric, open ? trial->recorded : NULL) {
        metric->closed |= metric->case_name && !g_hash_table_contains(open, metric->case_name);
        any = any || metric->closed;
    }
    FOR_EACH (Metric, metric, any ? trial->recorded : NULL)
        metric->closed = metric->closed || !metric->case_name;
}

GStrv trial_open_cases(const Trial *trial)
{
    bool any_closed = false;
    FOR_EACH (const Metric, metric, trial->recorded)
        any_closed = any_closed || metric->closed;
    g_autoptr(GHashTable) open = any_closed ? open_among(trial->recorded) : NULL;
    g_autofree char **names = open ? (char **)g_hash_table_get_keys_as_array(open, NULL) : NULL;
    return g_strdupv(names);
}

bool trial_look(Trial *trial, Room room, GError **error)
{
    const Look *look = looks_take(&trial->looks, trial->first->len, room);
    if (!look && trial->first->len > 1) /* what cannot be judged is refused after the first pair */
        return true;

    trial->plan.account->left -= look ? look->alpha : 0;
    g_autoptr(GPtrArray) metrics = copy_metrics(trial, room.budget);
    FOR_EACH (const Metric, metric, metrics) {
        if (!check_direction(metric, error) || !check_steady(metric, error))
            return false;
    }
    StoppingRule rule = {room, trial->plan.least_pairs, trial->plan.precision,
                         trial->plan.pardonable, trial->plan.closes_cases};
    if (look && stopping_decide(&rule, &trial->looks, metrics))
        trial->judged = g_steal_pointer(&metrics);
    else if (look && rule.closes)
        close_cases(trial, metrics);
    return true;
}

static bool sources_agree(Pairs *pairs, guint sources)
{
    pairs_fold(pairs, sources);
    return signed_rank_upper(pairs->worse, sources, SURELY_BELOW) < pairs->limit ||
           signed_rank_lower(pairs->worse, sources, SURELY_ABOVE) > pairs->limit;
}

bool trial_has_enough_rounds(const Trial *trial, guint sources, double times)
{
    g_autoptr(GPtrArray) metrics = copy_metrics(trial, MOST_PAIRS);
    FOR_EACH (const Metric, metric, metrics) {
        Pairs pairs;
        if (metric->role == ROLE_TOTAL && pairs_gather(&pairs, metric, MOST_PAIRS) &&
            INTERVAL_ERRORS * sorted_deviation(pairs.worse, pairs.count) >
                pairs.margin * sqrt(times * (double)pairs.count) &&
            !(pairs.count == trial->first->len && sources_agree(&pairs, sources)))
            return false;
    }
    return true;
}

GPtrArray *trial_glance(const Trial *trial)
{
    GPtrArray *metrics = copy_metrics(trial, MOST_PAIRS);
    Looks one = {.count = 1, .taken = {{trial->first->len}}};
    FOR_EACH (Metric, metric, metrics)
        metric_judge(metric, &one);
    return metrics;
}

guint trial_pairs(const Trial *trial)
{
    return trial->first->len;
}

guint trial_pairs_wanted(const Trial *trial)
{
    return looks_next(&trial->looks, trial->first->len) - trial->first->len;
}

bool trial_finished(const Trial *trial)
{
    return trial->judged;
}

/* The history keeps a series for each timer. Copies that take turns cool each other's caches, and a
 * time that includes start-up also depends on how many started together. A case is timed in one
 * way under any plan. */
static void name_series(Metric *metric, const char *series)
{
    bool timed = metric_is_time(metric) || g_str_has_suffix(metric->unit, "/s");
    if (!series || !timed || g_strcmp0(metric->timer, TIMER_CASE) == 0)
        return;
    g_autofree char *timer = metric->timer;
    metric->timer = g_strjoin(" ", timer ? timer : "clock", series, NULL);
}

GPtrArray *trial_take_metrics(Trial *trial)
{
    if (!trial->judged) {
        Looks *looks = &trial->looks;
        looks->taken[looks->count++] = (Look){trial->first->len, .last = true};
        trial->judged = copy_metrics(trial, 0);
        stopping_decide(&(StoppingRule){0}, looks, trial->judged);
    }
    phases_set_shares(trial->judged);
    repetitions_fold(trial->judged);
    FOR_EACH (Metric, metric, trial->judged) {
        bool crowd = trial->plan.circumstances.crowded && metric_includes_start_up(metric);
        name_series(metric, crowd ? "in a crowd" : trial->plan.series);
    }
    return g_steal_pointer(&trial->judged);
}

/* The host's time for a call is noisy in a warm-up, but not by this much. */
static bool has_stalled(const Metric *metric)
{
    double base = metric->value[SIDE_BASE];
    return metric_is_host_time(metric) &&
           metric->value[SIDE_HEAD] - base > fmax(base, STALL_SECONDS);
}

/* One pair of warm-ups can pass a total, but proves no change. Other times are too noisy there. */
static bool passes_at_once(Metric *metric)
{
    bool memory = metric_is_memory(metric);
    metric_judge_exact(metric);
    metric->low = metric->high = NAN;
    metric->gated = metric->gated && (metric->role == ROLE_TOTAL || memory || has_stalled(metric));
    bool passes = (metric->untouched || memory) && !metric->incomparable && metric->better &&
                  (metric->verdict == VERDICT_UNCHANGED || metric->verdict == VERDICT_IMPROVEMENT);
    if (metric->pairs)
        metric->verdict = metric->gated ? VERDICT_UNCHANGED : VERDICT_INCONCLUSIVE;
    return !metric->gated || (passes && !limit_looks_broken(metric));
}

GPtrArray *trial_screen(Trial *trial, bool *finished)
{
    g_autoptr(GPtrArray) metrics = copy_metrics(trial, 1);
    *finished = true;
    FOR_EACH (Metric, metric, metrics)
        *finished &= metric->closed = passes_at_once(metric);
    if (trial->plan.closes_cases)
        close_cases(trial, metrics);

    GPtrArray *passed = record_list_new();
    FOR_EACH (Metric, metric, metrics) {
        const Metric *recorded = g_hash_table_lookup(trial->by_id, metric->id);
        name_series(metric, "in a warm-up");
        if (*finished || (recorded && recorded->closed))
            g_ptr_array_add(passed, record_copy(metric));
    }
    repetitions_fold(passed);
    return passed;
}
