#include "gate/trial.h"

#include "gate/aliases.h"
#include "gate/judge.h"
#include "gate/kernels.h"
#include "util/list.h"

#include <math.h>

struct Trial {
    TrialPlan plan;
    GPtrArray *recorded; /* of Metric: samples as they came, never judged */
    GHashTable *by_id;
    GArray *first;     /* Side, for each pair */
    GPtrArray *judged; /* set when the trial is finished */
    bool overtime;     /* it was out of time and could not stop, so it goes from look to look */
};

Trial *trial_new(const TrialPlan *plan)
{
    Trial *trial = g_new0(Trial, 1);
    trial->plan = *plan;
    trial->recorded = record_list_new();
    trial->by_id = g_hash_table_new(g_str_hash, g_str_equal);
    trial->first = g_array_new(FALSE, FALSE, sizeof(Side));
    return trial;
}

void trial_free(Trial *trial)
{
    g_hash_table_unref(trial->by_id);
    g_ptr_array_unref(trial->recorded);
    g_array_unref(trial->first);
    g_clear_pointer(&trial->judged, g_ptr_array_unref);
    g_free(trial);
}

static Metric *metric_for(Trial *trial, const Reading *reading)
{
    g_autofree char *id = reading_id(reading, trial->plan.row);
    if (list_at(trial->plan.aliases, 0)) {
        g_autofree char *given = id;
        id = aliases_rename(trial->plan.aliases, given);
    }
    Metric *metric = g_hash_table_lookup(trial->by_id, id);
    if (metric)
        return metric;

    metric = record_append(trial->recorded, &metric_type);
    metric->id = g_steal_pointer(&id);
    metric->benchmark = g_strdup(trial->plan.benchmark);
    metric->unit = g_strdup(reading->unit);
    metric->source = reading->source;
    metric->derived = reading->role == ROLE_DERIVED;
    metric->optional = reading->optional;
    for (guint pair = 0; pair < trial->first->len; pair++)
        metric_add_pair(metric, NAN, NAN, g_array_index(trial->first, Side, pair));
    g_hash_table_insert(trial->by_id, metric->id, metric);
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

static bool record_side(Trial *trial, const Readings *readings, Side side, GError **error)
{
    FOR_EACH (const Reading, reading, readings) {
        if (!isfinite(reading->value) && reading->role != ROLE_GATED)
            continue;
        Metric *metric = metric_for(trial, reading);
        double *value = &g_array_index(metric->samples.values[side], double, trial->first->len - 1);
        if (!isfinite(reading->value))
            return fail(error, "%s is not a finite number on %s", metric->id, side_names[side]);
        if (!isnan(*value))
            return fail(error, "one process on %s gave %s twice", side_names[side], metric->id);
        if (!check_alike(metric, reading, error))
            return false;
        *value = reading->value;
        metric->timer = metric->timer ? metric->timer : g_strdup(reading->timer);
        metric->better = reading->better ? reading->better : metric->better;
        metric->gated = metric->gated || reading->role == ROLE_GATED;
        facts_merge(metric->facts[side], reading->facts);
    }
    return true;
}

static bool fitful(const Metric *metric, Side side)
{
    guint count = metric_count(metric, side);
    return count > 0 && count < metric->samples.first->len;
}

/* A process that leaves a result out may be the slow one, so the rest cannot stand in for it. */
static bool check_steady(const Metric *metric, GError **error)
{
    FOR_EACH_SIDE (side) {
        if (metric->gated && !metric->optional && fitful(metric, side))
            return fail(error, "%s came from only %u of %u processes on %s", metric->id,
                        metric_count(metric, side), metric->samples.first->len, side_names[side]);
    }
    return true;
}

/* Of the total that the program prints, if it does, and else of its wall time. */
static void set_phase_shares(GPtrArray *metrics)
{
    double wall = NAN, total = NAN;
    FOR_EACH (const Metric, metric, metrics) {
        const char *measure = metric_measure(metric);
        if (metric->source == SOURCE_PROCESS && g_str_equal(measure, "wall"))
            wall = metric->value[SIDE_HEAD];
        if (metric->source == SOURCE_PHASE && g_ascii_strcasecmp(measure, "total") == 0)
            total = fmax(total, metric->value[SIDE_HEAD]);
    }
    FOR_EACH (Metric, metric, metrics) {
        if (metric->source == SOURCE_PHASE)
            metric->share = metric->value[SIDE_HEAD] / (isnan(total) ? wall : total);
    }
}

/* A phase that hovers about a print threshold must not keep the run from a verdict. */
static void excuse_if_fitful(Metric *metric)
{
    guint pairs = metric->samples.first->len;
    guint seen = metric_count(metric, SIDE_BASE) + metric_count(metric, SIDE_HEAD);
    if (metric->source == SOURCE_PHASE && metric->gated && seen < 2 * pairs &&
        metric->verdict == VERDICT_INCONCLUSIVE &&
        !(metric_worsening(metric) >= metric->threshold)) {
        metric->gated = false;
        metric_set_note(metric, "printed in %u of %u runs", seen, 2 * pairs);
    }
}

/* Judges copies of the metrics, since matching and gating depend on how many pairs there are. */
static GPtrArray *assess(const Trial *trial, double *alpha, GError **error)
{
    g_autoptr(GPtrArray) metrics = record_list_new();
    FOR_EACH (Metric, metric, trial->recorded) {
        if (metric->source == SOURCE_PHASE &&
            (fitful(metric, SIDE_BASE) || fitful(metric, SIDE_HEAD)))
            metric->optional = true;
        g_ptr_array_add(metrics, record_copy(metric));
    }
    kernels_match(metrics, trial->plan.rules);
    if (!rules_apply(trial->plan.rules, metrics, error))
        return NULL;

    guint gated = 0;
    FOR_EACH (const Metric, metric, metrics) {
        if (!check_steady(metric, error))
            return NULL;
        gated += metric->gated;
    }
    *alpha = trial->plan.alpha / MAX(gated, 1);
    FOR_EACH (Metric, metric, metrics) {
        metric_judge(metric, *alpha);
        excuse_if_fitful(metric);
    }
    set_phase_shares(metrics);
    kernels_weigh(metrics, trial->plan.rules);
    return g_steal_pointer(&metrics);
}

static bool undecided(const Metric *metric)
{
    return metric->gated && metric->verdict == VERDICT_INCONCLUSIVE && !metric->undecidable;
}

static bool may_stop(const GPtrArray *metrics, guint pairs, double alpha, bool out_of_time)
{
    FOR_EACH (const Metric, metric, metrics) {
        bool suspect = metric_worsening(metric) >= metric->threshold && pairs < PATIENT_PAIRS;
        if (undecided(metric) && (!out_of_time || suspect || pairs < judge_fewest_pairs(alpha)))
            return false;
    }
    return true;
}

static bool review(Trial *trial, bool out_of_time, GError **error)
{
    guint pairs = trial->first->len;
    double alpha;
    g_autoptr(GPtrArray) metrics = assess(trial, &alpha, error);
    if (!metrics)
        return false;
    trial->overtime = out_of_time;
    bool early = pairs < trial->plan.least_pairs && !out_of_time;
    if (judge_next_look(pairs) && (early || !may_stop(metrics, pairs, alpha, out_of_time)))
        return true;
    FOR_EACH (Metric, metric, metrics)
        metric_close(metric);
    trial->judged = g_steal_pointer(&metrics);
    return true;
}

bool trial_add(Trial *trial, const Readings *base, const Readings *head, Side first,
               bool out_of_time, GError **error)
{
    g_array_append_val(trial->first, first);
    FOR_EACH (Metric, metric, trial->recorded)
        metric_add_pair(metric, NAN, NAN, first);
    if (!record_side(trial, base, SIDE_BASE, error) || !record_side(trial, head, SIDE_HEAD, error))
        return false;

    /* After the first pair, only so that what cannot be judged is refused at once. */
    guint pairs = trial->first->len;
    bool one_sided = !base || !head;
    if (pairs == 1 && !(one_sided && out_of_time)) {
        double alpha;
        g_autoptr(GPtrArray) metrics = assess(trial, &alpha, error);
        return metrics;
    }
    bool due = pairs == judge_next_look(pairs - 1);
    bool cut_short = out_of_time && !trial->overtime && (one_sided || pairs > judge_next_look(0));
    return !(due || cut_short) || review(trial, out_of_time, error);
}

bool trial_finished(const Trial *trial)
{
    return trial->judged;
}

GPtrArray *trial_take_metrics(Trial *trial)
{
    return g_steal_pointer(&trial->judged);
}
