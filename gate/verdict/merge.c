#include "gate/verdict/merge.h"

#include "util/list.h"

#include <math.h>

#define MOST_SHARDS 1000

static bool texts_agree(const char *a, const char *b)
{
    return !a || !b || g_str_equal(a, b);
}

static const Comparison *first_comparison(const Result *result)
{
    return result->comparisons->pdata[0];
}

/* A config may leave its gate unnamed, and that is a gate like any other. */
static const char *gate_if_known(const Result *result)
{
    return !result->gate && result->config ? "" : result->gate;
}

static bool sides_agree(const Result *a, const Result *b, Side side)
{
    return texts_agree(first_comparison(a)->sides[side].commit,
                       first_comparison(b)->sides[side].commit);
}

static bool may_differ_in_base(const Origin *a, const Origin *b)
{
    return a->workflow_run && a->workflow_run == b->workflow_run && origin_catches_up(a);
}

bool origin_catches_up(const Origin *origin)
{
    return g_strcmp0(origin->event, "schedule") == 0 ||
           g_strcmp0(origin->event, "workflow_dispatch") == 0;
}

bool results_agree(const Result *a, const Result *b)
{
    return sides_agree(a, b, SIDE_HEAD) &&
           (sides_agree(a, b, SIDE_BASE) || may_differ_in_base(&a->origin, &b->origin)) &&
           a->kind == b->kind && texts_agree(gate_if_known(a), gate_if_known(b));
}

static bool same_class(const Comparison *a, const Comparison *b)
{
    g_autofree char *class_a = hardware_class(&a->hardware);
    g_autofree char *class_b = hardware_class(&b->hardware);
    return g_str_equal(class_a, class_b);
}

static int by_shard(const void *left, const void *right)
{
    const Result *a = *(Result *const *)left, *b = *(Result *const *)right;
    return a->shard != b->shard ? ORDER(a->shard, b->shard) : strcmp(a->id, b->id);
}

/* Each once, borrowed, in a fixed order. */
static GPtrArray *distinct_parts(const GPtrArray *parts)
{
    GPtrArray *distinct = g_ptr_array_new();
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (Result, part, parts) {
        if (g_hash_table_add(ids, part->id))
            g_ptr_array_add(distinct, part);
    }
    g_ptr_array_sort(distinct, by_shard);
    return distinct;
}

/* A shard that ran twice, as on two models of GPU, shows that every shard was to run twice. */
static bool check_split(const GPtrArray *parts, gint64 shards, GError **error)
{
    if (shards < 1 || shards > MOST_SHARDS)
        return fail(error, "a run has 1 to %d shards", MOST_SHARDS);
    guint copies[MOST_SHARDS + 1] = {0}, wanted = 1;
    FOR_EACH (const Result, part, parts) {
        if (part->shards != shards || part->shard < 1 || part->shard > shards)
            continue;
        copies[part->shard]++;
        wanted = MAX(wanted, copies[part->shard]);
    }
    g_auto(GStrv) missing = NULL;
    for (guint shard = 1; shard <= shards; shard++) {
        g_autofree char *name = g_strdup_printf("%u/%u", shard, (guint)shards);
        if (copies[shard] < wanted)
            strv_add(&missing, name);
    }
    g_autofree char *names = strv_summary(missing, 10);
    if (missing && wanted > 1)
        return fail(error, "missing a result of shard %s, since another shard has %u", names,
                    wanted);
    return !missing || fail(error, "missing the result of shard %s", names);
}

static bool check_complete(const GPtrArray *parts, GError **error)
{
    gint64 checked = 0;
    FOR_EACH (const Result, part, parts) {
        if (part->shards && part->shards != checked && !check_split(parts, part->shards, error))
            return false;
        checked = part->shards;
    }
    return true;
}

/* The build's time and sizes do not count: every shard builds, so every shard reports them. */
static bool measured_the_same(const Comparison *a, const Comparison *b)
{
    g_autoptr(GHashTable) known = metrics_index(a->metrics);
    FOR_EACH (const Metric, metric, b->metrics) {
        const Metric *twin = g_hash_table_lookup(known, metric->id);
        if (twin &&
            (metric->source != SOURCE_ARTIFACT || metric_fails(metric) != metric_fails(twin)))
            return true;
    }
    return false;
}

static bool belong_together(const Comparison *a, const Comparison *b)
{
    FOR_EACH_SIDE (side) {
        if (g_strcmp0(a->sides[side].label, b->sides[side].label) != 0 ||
            !texts_agree(a->sides[side].commit, b->sides[side].commit))
            return false;
    }
    return same_class(a, b) && !measured_the_same(a, b);
}

/* Copies the records whose name, the text at offset `name`, none in the list has. */
static void add_missing(GPtrArray *records, const GPtrArray *more, size_t name)
{
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const void, record, records)
        g_hash_table_add(known, G_STRUCT_MEMBER(char *, record, name));
    FOR_EACH (const void, record, more) {
        if (!g_hash_table_contains(known, G_STRUCT_MEMBER(char *, record, name)))
            g_ptr_array_add(records, record_copy(record));
    }
}

/* Shards have the build in common, but each compiles and explains kernels of its own. */
static void absorb_artifacts(Artifacts *artifacts, const Artifacts *more)
{
    static const int precedence[] = {
        [ARTIFACTS_IDENTICAL] = 1, [ARTIFACTS_DIFFER] = 2, [ARTIFACTS_STALE] = 3};
    if (precedence[more->status] > precedence[artifacts->status])
        artifacts->status = more->status;
    add_missing(artifacts->files, more->files, offsetof(Artifact, path));
    add_missing(artifacts->functions, more->functions, offsetof(FunctionChange, name));
    add_missing(artifacts->kernels, more->kernels, offsetof(KernelChange, name));
    add_missing(artifacts->expectations, more->expectations, offsetof(Expectation, name));
}

static void absorb(Comparison *comparison, const Comparison *more)
{
    comparison->skipped = comparison->skipped && more->skipped;
    absorb_artifacts(&comparison->artifacts, &more->artifacts);
    facts_merge(comparison->inputs, more->inputs);
    FOR_EACH_TEXT (path, more->edited)
        strv_add_once(&comparison->edited, path);
    add_missing(comparison->metrics, more->metrics, offsetof(Metric, id));
    FOR_EACH (const BenchmarkRun, run, more->benchmarks)
        g_ptr_array_add(comparison->benchmarks, record_copy(run));
    FOR_EACH (const Finding, finding, more->findings) {
        Finding *copy =
            comparison_report(comparison, finding->severity, finding->benchmark, "%s\n%s",
                              finding->message, finding->detail ? finding->detail : "");
        record_assign(&finding_type, copy, finding);
    }
}

static void add_comparison(Result *result, const Comparison *added)
{
    FOR_EACH (Comparison, comparison, result->comparisons) {
        if (belong_together(comparison, added)) {
            absorb(comparison, added);
            return;
        }
    }
    g_ptr_array_add(result->comparisons, record_copy(added));
}

/* The part to take the gate's name and the config from: not one that broke before reading them. */
static const Result *best_informed(const GPtrArray *parts)
{
    FOR_EACH (const Result, part, parts) {
        if (part->config)
            return part;
    }
    return parts->pdata[0];
}

char *results_merged_id(char *const *ids)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    FOR_EACH_TEXT (id, ids)
        g_string_append_printf(lines, "%s\n", id);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA1, lines->str, -1);
}

static Result *combine(const GPtrArray *parts)
{
    Result *result = record_copy(best_informed(parts));
    g_ptr_array_set_size(result->comparisons, 0);
    g_auto(GStrv) ids = NULL;
    FOR_EACH (const Result, part, parts) {
        FOR_EACH (const Comparison, comparison, part->comparisons)
            add_comparison(result, comparison);
        strv_add(&ids, part->id);
        result->time = MAX(result->time, part->time);
        result->seconds = fmax(result->seconds, part->seconds);
        result->origin.attempt = MAX(result->origin.attempt, part->origin.attempt);
        result->fail_inconclusive |= part->fail_inconclusive;
    }
    g_free(result->id);
    result->id = results_merged_id(ids);
    result->shard = result->shards = 0;
    return result;
}

Result *results_merge(const GPtrArray *parts, Severity severity, GError **gap)
{
    g_autoptr(GPtrArray) distinct = distinct_parts(parts);
    Result *result = distinct->len > 1 ? combine(distinct) : record_copy(distinct->pdata[0]);
    g_autoptr(GError) missing = NULL;
    if (!check_complete(distinct, &missing)) {
        comparison_report(result->comparisons->pdata[0], severity, NULL, "%s", missing->message);
        g_propagate_error(gap, g_steal_pointer(&missing));
    }
    result_conclude(result);
    return result;
}
