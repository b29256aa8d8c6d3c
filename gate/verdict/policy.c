#include "gate/verdict/policy.h"

#include "gate/verdict/amounts.h"
#include "gate/verdict/limit.h"
#include "gate/verdict/pairs.h"
#include "gate/verdict/parts.h"
#include "gate/verdict/repetitions.h"
#include "gate/verdict/runs.h"
#include "gate/verdict/statistics.h"
#include "util/list.h"

#include <math.h>

/* Beside finer totals, a time only has to catch an added synchronisation or reload. */
#define COARSE_THRESHOLD 0.10

/* A process's peak memory has to grow by both. */
#define MEMORY_THRESHOLD 0.20
#define MEMORY_LEAST_BYTES (16.0 * 1024 * 1024)

/* Code that the change does not reach can still change through its data. Its neighbours move it by
 * a percent or two. */
#define UNTOUCHED_THRESHOLD 0.05

/* The host's time for one call is some microseconds, and varies by much of that. */
#define HOST_THRESHOLD 0.5

/* A GPU that is idle for this much of the loop is waiting for the host all through it. */
#define HOST_BOUND_IDLE 0.1

/* CPU time takes over only if it has no more than this share of real time's noise. */
#define CALMER 0.7

typedef struct {
    double relative;
    double absolute; /* NaN unless it was given so */
} Threshold;

typedef struct {
    Role role;
    Threshold threshold;
    const char *why; /* NULL where the role needs no words */
    bool off;        /* by the config, so it cannot stand in for another */
} Policy;

typedef struct {
    const GateRules *rules;
    const Circumstances *trial;
    GHashTable *by_id;
    bool finer;       /* the row has phases or GPU times */
    bool gate_eluded; /* a kernel that `gate:` names is gone, and may have been renamed */
} Row;

static bool on_gpu(const Metric *metric)
{
    return metric->source == SOURCE_DEVICE || metric->source == SOURCE_RANGE ||
           metric->source == SOURCE_KERNEL;
}

static bool is_device(const Metric *metric, const char *measure)
{
    return metric->source == SOURCE_DEVICE && g_str_equal(metric_measure(metric), measure);
}

static bool is_host_time(const Metric *metric)
{
    return metric->proposed == ROLE_PART && metric_is_host_time(metric);
}

/* A glob that names a case does not name its parts, unless it has their measure in it. */
static bool is_named(const Metric *metric, char *const *globs)
{
    if (!metric->case_name || (metric->source != SOURCE_KERNEL && !is_host_time(metric)))
        return metric_id_matches(metric->id, globs);
    FOR_EACH_TEXT (glob, globs) {
        if (strstr(glob, metric_measure(metric)) && metric_id_matches_one(metric->id, glob))
            return true;
    }
    return false;
}

bool metric_includes_start_up(const Metric *metric)
{
    return (metric->source == SOURCE_PROCESS && metric_is_time(metric)) ||
           is_device(metric, MEASURE_SPAN);
}

static Threshold absolute(const Metric *metric, double size)
{
    double values[MOST_PAIRS];
    size_t count = metric_values(metric, SIDE_BASE, values, MOST_PAIRS);
    double base = count ? fabs(values_median(values, count, NULL)) : 0;
    return (Threshold){size > 0 ? size / base : 0, size};
}

/* The config's threshold, but no less than `least` of base, nor than `step` in the metric's unit.
 * Two values that were rounded apart differ by one step of theirs, so it takes two to fail. */
static Threshold at_least(const Metric *metric, const Row *row, double least, double step)
{
    double own = fmax(least, on_gpu(metric) ? row->rules->gpu_threshold : row->rules->threshold);
    step = fmax(step, 2 * metric->rounding);
    Threshold coarse = step ? absolute(metric, step) : (Threshold){0};
    return coarse.relative > own ? coarse : (Threshold){own, NAN};
}

static Threshold stricter(Threshold a, Threshold b)
{
    return isnan(a.relative) || b.relative < a.relative || b.absolute < a.absolute ? b : a;
}

/* Under a time budget there are no totals, so kernels stand in for them. */
static Policy kernel_policy(const Metric *metric, const Row *row)
{
    const GpuWork *gpu = &row->trial->gpu;
    Threshold usual = at_least(metric, row, metric->same_launches ? UNTOUCHED_THRESHOLD : 0, 0);
    if (metric->proposed == ROLE_SHOWN || metric_is_sporadic(metric))
        return (Policy){ROLE_SHOWN, usual};
    if (gpu->adaptive)
        return (Policy){ROLE_TOTAL, usual};
    if (gpu->launches_gone)
        return (Policy){ROLE_SHOWN, usual, "launches are gone, so the totals decide"};
    return (Policy){ROLE_PART, usual};
}

/* A span in which the GPU mostly waits for the host is as noisy as the host. The loop's time is
 * there for a stall that is too small for the whole span, or too rare for the typical pass. */
static double least_threshold(const Metric *metric, const Row *row)
{
    const GpuWork *gpu = &row->trial->gpu;
    double host = gpu->idle > HOST_BOUND_IDLE ? row->rules->threshold : 0;
    if (is_device(metric, MEASURE_LOOP))
        return gpu->ranged ? host : fmax(host, COARSE_THRESHOLD * gpu->idle);
    if (is_host_time(metric))
        return HOST_THRESHOLD;
    if (metric->source == SOURCE_RANGE)
        return metric->optional ? COARSE_THRESHOLD : host;
    return row->finer && metric_includes_start_up(metric) ? COARSE_THRESHOLD : 0;
}

/* The table of docs/method.md: what holds where the config says nothing. */
static Policy by_default(const Metric *metric, const Row *row)
{
    if (metric->source == SOURCE_KERNEL)
        return kernel_policy(metric, row);
    if (metric_is_memory(metric))
        return (Policy){metric->proposed,
                        at_least(metric, row, MEMORY_THRESHOLD, MEMORY_LEAST_BYTES)};

    Policy policy = {metric->proposed, at_least(metric, row, least_threshold(metric, row), 0)};
    bool whole = metric->source == SOURCE_PROCESS || metric->source == SOURCE_DEVICE;
    if (policy.role != ROLE_TOTAL)
        return policy;
    if (whole && row->trial->gpu.adaptive)
        return (Policy){ROLE_SHOWN, policy.threshold, "the harness runs for a fixed time"};
    if ((row->finer && metric_includes_start_up(metric)) || is_device(metric, MEASURE_LOOP) ||
        (metric->source == SOURCE_RANGE && metric->optional))
        policy.role = ROLE_PART;
    return policy;
}

/* `gate:` replaces the default choice. Base's config has a say too, and the stricter counts. */
static Policy by_config(const Metric *metric, const Row *row)
{
    const GateRules *rules = row->rules;
    Policy usual = by_default(metric, row), policy = {usual.role, {NAN, NAN}, usual.why};
    Threshold plain = at_least(metric, row, 0, 0);
    FOR_EACH_SIDE (side) {
        Amount given;
        if (amounts_find(rules->thresholds[side], AMOUNT_THRESHOLD, rules->aliases, metric, &given))
            policy.threshold =
                stricter(policy.threshold, isnan(given.size) ? plain
                                           : given.relative  ? (Threshold){given.size, NAN}
                                                             : absolute(metric, given.size));
        else if (rules->by_default[side] && usual.role <= ROLE_PART)
            policy.threshold = stricter(policy.threshold, usual.threshold);
    }
    bool named = is_named(metric, rules->gate);
    if (isnan(policy.threshold.relative))
        policy.threshold = named ? plain : usual.threshold;

    if (isinf(policy.threshold.relative) && isnan(policy.threshold.absolute))
        return (Policy){ROLE_SHOWN, usual.threshold, "`gate` says off", .off = true};
    if (named || (is_device(metric, MEASURE_BUSY) && (row->gate_eluded || metric->incomparable)))
        return (Policy){ROLE_TOTAL, policy.threshold};
    if (!rules_keep_defaults(rules))
        policy.role = MAX(policy.role, ROLE_SHOWN);
    return policy;
}

/* How much a pair's change varies, and how many pairs there are. */
static double noise_of(const Metric *metric, size_t *count)
{
    Pairs pairs;
    *count = pairs_gather(&pairs, metric, MOST_PAIRS) ? pairs.count : 0;
    return *count >= STUDENT_FEWEST && pairs.ratios ? sorted_deviation(pairs.worse, *count) : NAN;
}

/* Whether all the pairs that there is time for would leave real time's interval wider than the
 * margin, while CPU time is calmer. */
static bool cpu_time_decides(const Metric *real, const Metric *cpu, Policy policy, const Row *row)
{
    if (policy.role != ROLE_TOTAL)
        return false;
    size_t count;
    double calm = noise_of(cpu, &count), noise = noise_of(real, &count);
    double reach = (double)(real->closed ? count : MAX(count, row->trial->reach));
    return calm < CALMER * noise &&
           INTERVAL_ERRORS * noise / sqrt(reach) > MARGIN * policy.threshold.relative;
}

static Policy with_cpu_time(const Metric *metric, const Row *row)
{
    Policy own = by_config(metric, row);
    g_autofree char *id = row->trial->never_waits ? metric_other_clock(metric) : NULL;
    const Metric *other = id ? g_hash_table_lookup(row->by_id, id) : NULL;
    if (!other)
        return own;
    Policy theirs = by_config(other, row);
    if (!metric_is_cpu_time(metric))
        return !theirs.off && cpu_time_decides(metric, other, own, row)
                   ? (Policy){ROLE_PART, own.threshold, "too noisy, so CPU time decides"}
                   : own;
    bool decides =
        !own.off && own.role != ROLE_TOTAL && cpu_time_decides(other, metric, theirs, row);
    return decides ? (Policy){ROLE_TOTAL, theirs.threshold} : own;
}

static Policy policy_for(const Metric *metric, const Row *row)
{
    const Circumstances *trial = row->trial;
    Policy policy = with_cpu_time(metric, row);
    if (metric_is_collective(metric))
        policy =
            (Policy){ROLE_SHOWN, policy.threshold, "a collective, which waits for other ranks"};
    /* Its reader knew it by the name it had before `aliases:`, which `gate:` may not match. */
    bool required = !metric->optional || (metric->source == SOURCE_HARNESS && row->rules->gate);
    if (!required && !metric_is_paired(metric))
        policy.role = MAX(policy.role, ROLE_SHOWN);
    else if (!required && metric_is_sporadic(metric))
        policy.role = MAX(policy.role, ROLE_PART);

    /* A limit holds whatever base does, and head may not get round it by leaving the number out. */
    bool omitted = !isnan(metric->limit) && metric->source != SOURCE_KERNEL &&
                   !metric_count(metric, SIDE_HEAD);
    Threshold gated_at = policy.role <= ROLE_PART ? policy.threshold : (Threshold){INFINITY, NAN};
    if (omitted || limit_looks_broken(metric))
        policy = (Policy){ROLE_TOTAL, omitted ? policy.threshold : gated_at};

    if (metric->untouched && !(policy.threshold.relative >= UNTOUCHED_THRESHOLD))
        policy.threshold = (Threshold){UNTOUCHED_THRESHOLD, NAN};
    if (trial->start_up && !metric_includes_start_up(metric))
        return (Policy){ROLE_SHOWN, policy.threshold};
    const Metric *accused = metrics_find(trial->accused, metric->id);
    return accused ? (Policy){ROLE_TOTAL, {accused->threshold, accused->absolute_threshold}}
                   : policy;
}

static double limit_of(const Metric *metric, const GateRules *rules)
{
    double limit = NAN;
    FOR_EACH_SIDE (side) {
        Amount given;
        if (amounts_find(rules->limits[side], AMOUNT_LIMIT, rules->aliases, metric, &given))
            limit = (metric->better == BETTER_HIGHER ? fmax : fmin)(limit, given.size);
    }
    return limit;
}

static void adopt(Metric *metric, Policy policy)
{
    metric->role = policy.role;
    metric->gated = policy.role <= ROLE_PART;
    metric->derived = policy.role == ROLE_DERIVED;
    metric->optional = metric->optional && !(metric->gated && metric->source == SOURCE_HARNESS);
    metric->threshold = policy.threshold.relative;
    metric->absolute_threshold = policy.threshold.absolute;
    if (policy.why && !metric->note)
        metric_set_note(metric, "%s", policy.why);
}

/* The copies of a side share their luck as they start, and agree closely on a time that may be off
 * by a quarter. It can show neither a change nor the lack of one. */
static Policy defer(Metric *metric, Policy policy)
{
    metric->deferred = isnan(metric->limit) ? policy.role : ROLE_TOTAL;
    metric->incomparable = true;
    metric->limit = NAN;
    return (Policy){ROLE_SHOWN, policy.threshold, "not judged, since copies started together"};
}

static void apply_to(Metric *metric, const Row *row)
{
    bool start_up = metric_includes_start_up(metric);
    metric->limit = row->trial->start_up && !start_up ? NAN : limit_of(metric, row->rules);
    metric->incomparable = metric->incomparable && isnan(metric->limit);
    Policy policy = policy_for(metric, row);
    bool spoilt = row->trial->crowded || (row->trial->servers_crowded &&
                                          g_str_equal(metric_measure(metric), MEASURE_START));
    adopt(metric, spoilt && start_up ? defer(metric, policy) : policy);
}

/* The mean of a case's repetitions only has to show a change that their median hides. */
static void follow(Metric *mean, const Metric *median, const Row *row)
{
    Role role = !median->gated || !metric_is_paired(mean)       ? ROLE_SHOWN
                : metrics_find(row->trial->accused, median->id) ? ROLE_TOTAL
                                                                : ROLE_PART;
    adopt(mean, (Policy){role, {median->threshold, median->absolute_threshold}});
    mean->better = median->better;
    mean->optional = true;
}

static bool is_untouched(const Metric *metric, GHashTable *untouched)
{
    return untouched &&
           (g_hash_table_contains(untouched, WHOLE_PROCESS) ||
            (metric->case_name && g_hash_table_contains(untouched, metric->case_name)));
}

void policy_apply(GPtrArray *metrics, const GateRules *rules, const Circumstances *circumstances)
{
    g_autoptr(GHashTable) by_id = metrics_index(metrics);
    Row row = {rules, circumstances, by_id};
    FOR_EACH (Metric, metric, metrics) {
        metric->better = rules_direction(rules, metric->id, metric->source, metric->better);
        metric->deferred = ROLE_SHOWN;
        metric->untouched = is_untouched(metric, circumstances->untouched);
        row.finer |= metric->source == SOURCE_PHASE || on_gpu(metric);
        row.gate_eluded |= metric->source == SOURCE_KERNEL && !metric_count(metric, SIDE_HEAD) &&
                           metric_id_matches(metric->id, rules->gate);
    }
    FOR_EACH (Metric, metric, metrics) {
        const Metric *median = repetitions_median(metric, by_id);
        if (median)
            follow(metric, median, &row);
        else
            apply_to(metric, &row);
    }
}
