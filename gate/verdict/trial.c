#include "gate/verdict/trial.h"

#include "gate/model/aliases.h"
#include "gate/verdict/assessment.h"
#include "gate/verdict/judge.h"
#include "util/list.h"

#include <math.h>

/* What one result file has room for. */
#define MOST_METRICS 120000

struct Trial {
    TrialPlan plan;
    GateRules rules;     /* the plan's, whose globs also name what an alias took from them */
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
    trial->plan.rules = &trial->rules;
    trial->rules = *plan->rules;
    trial->rules.gate = g_strdupv(plan->rules->gate);
    trial->rules.higher = g_strdupv(plan->rules->higher);
    trial->rules.lower = g_strdupv(plan->rules->lower);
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

static Metric *metric_for(Trial *trial, const Reading *reading)
{
    g_autofree char *given = reading_id(reading, trial->plan.row);
    g_autofree char *id = aliases_rename(trial->plan.aliases, given);
    Metric *metric = g_hash_table_lookup(trial->by_id, id);
    if (metric)
        return metric;

    follow_rename(&trial->rules.gate, given, id);
    follow_rename(&trial->rules.higher, given, id);
    follow_rename(&trial->rules.lower, given, id);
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
        if (trial->recorded->len > MOST_METRICS)
            return fail(error, "it yields more than the limit of %d metrics; filter its cases",
                        MOST_METRICS);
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

bool trial_add(Trial *trial, const Readings *base, const Readings *head, Side first,
               bool out_of_time, GError **error)
{
    g_array_append_val(trial->first, first);
    FOR_EACH (Metric, metric, trial->recorded)
        metric_add_pair(metric, NAN, NAN, first);
    if (!record_side(trial, base, SIDE_BASE, error) || !record_side(trial, head, SIDE_HEAD, error))
        return false;

    guint pairs = trial->first->len;
    bool may_cut = !base || !head || pairs > judge_next_look(0);
    bool due = pairs == judge_next_look(pairs - 1) || (out_of_time && !trial->overtime && may_cut);
    if (!due && pairs > 1) /* what cannot be judged is refused after the first pair */
        return true;
    g_auto(Assessment) assessment = {.plan = &trial->plan, .pairs = pairs};
    if (!assessment_begin(&assessment, trial->recorded, error))
        return false;
    trial->overtime = due && out_of_time;
    if (due && assessment_settles(&assessment, out_of_time))
        trial->judged = g_steal_pointer(&assessment.metrics);
    return true;
}

bool trial_finished(const Trial *trial)
{
    return trial->judged;
}

GPtrArray *trial_take_metrics(Trial *trial)
{
    return g_steal_pointer(&trial->judged);
}
