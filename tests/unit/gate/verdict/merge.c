#include "gate/verdict/merge.h"

#include "tests/unit/test.h"
#include "util/list.h"

typedef struct {
    const char *id, *cpu;
    gint64 shard; /* of two */
    Verdict verdict;
    gint64 attempt;
} Part;

static void add_part(GPtrArray *parts, const Part *part)
{
    Result *result = record_append(parts, &result_type);
    result->id = g_strdup(part->id);
    result->shard = part->shard;
    result->shards = 2;
    result->origin.attempt = part->attempt;
    Comparison *comparison = record_append(result->comparisons, &comparison_type);
    comparison->hardware.cpu = g_strdup(part->cpu);
    comparison_report(comparison, SEVERITY_NOTE, NULL, "said by every shard");

    Metric *time = record_append(comparison->metrics, &metric_type);
    time->id = g_strdup_printf("bench%d:wall", (int)part->shard);
    time->gated = true;
    time->verdict = part->verdict;
    Metric *size = record_append(comparison->metrics, &metric_type);
    size->id = g_strdup("app:size");
    size->source = SOURCE_ARTIFACT;
}

static Result *merge(const Part *first)
{
    g_autoptr(GPtrArray) parts = record_list_new();
    for (const Part *part = first; part->id; part++)
        add_part(parts, part);
    g_autoptr(GError) gap = NULL;
    Result *result = results_merge(parts, SEVERITY_ERROR, &gap);
    g_assert_true((gap != NULL) == (result->verdict == RUN_ERROR));
    return result;
}
#define MERGE(...) merge((Part[]){__VA_ARGS__, {0}})

#define SAME VERDICT_UNCHANGED
#define WORSE VERDICT_REGRESSION

static void shards_of_one_class_are_one_comparison(void)
{
    g_autoptr(Result) result = MERGE({"a", "x", 1, SAME}, {"b", "x", 2, WORSE});
    g_autoptr(Result) shuffled =
        MERGE({"b", "x", 2, WORSE}, {"a", "x", 1, SAME}, {"b", "x", 2, WORSE});
    g_assert_cmpstr(result->id, ==, shuffled->id);
    g_assert_cmpint(result->verdict, ==, RUN_REGRESSION);
    g_assert_cmpuint(result->comparisons->len, ==, 1);
    const Comparison *comparison = list_at(result->comparisons, 0);
    g_assert_cmpuint(comparison->metrics->len, ==, 3);
    g_assert_cmpuint(comparison->findings->len, ==, 1);
}

static void add_file(Artifacts *artifacts, const char *path)
{
    ((Artifact *)record_append(artifacts->files, &artifact_type))->path = g_strdup(path);
}

static void each_shard_brings_the_code_that_it_compiled_and_explained(void)
{
    g_autoptr(GPtrArray) parts = record_list_new();
    add_part(parts, &(Part){"a", "x", 1, SAME});
    add_part(parts, &(Part){"b", "x", 2, WORSE});
    FOR_EACH (Result, part, parts) {
        Artifacts *artifacts = &((Comparison *)part->comparisons->pdata[0])->artifacts;
        artifacts->status = part->shard == 1 ? ARTIFACTS_IDENTICAL : ARTIFACTS_DIFFER;
        add_file(artifacts, "app");
        add_file(artifacts, part->id);
        KernelChange *kernel = record_append(artifacts->kernels, &kernel_change_type);
        kernel->name = g_strdup(part->id);
    }
    g_autoptr(Result) result = results_merge(parts, SEVERITY_ERROR, NULL);
    const Artifacts *merged = &((Comparison *)result->comparisons->pdata[0])->artifacts;
    g_assert_cmpuint(merged->kernels->len, ==, 2);
    g_assert_cmpuint(merged->files->len, ==, 3);
    g_assert_cmpint(merged->status, ==, ARTIFACTS_DIFFER);
}

static void a_mixed_fleet_is_whole_and_a_doubled_one_needs_all(void)
{
    g_autoptr(Result) mixed = MERGE({"a", "x", 1, SAME}, {"b", "y", 2, SAME});
    g_assert_cmpint(mixed->verdict, ==, RUN_PASS);
    g_assert_cmpuint(mixed->comparisons->len, ==, 2);
    g_autoptr(Result) doubled =
        MERGE({"a", "x", 1, SAME}, {"b", "x", 2, SAME}, {"c", "y", 1, SAME});
    g_assert_cmpint(doubled->verdict, ==, RUN_ERROR);
    g_autoptr(Result) on_one_class =
        MERGE({"a", "x", 1, SAME}, {"b", "x", 2, SAME}, {"c", "x", 1, SAME});
    g_assert_cmpint(on_one_class->verdict, ==, RUN_ERROR);
    g_autoptr(Result) twice = MERGE({"a", "x", 1, SAME}, {"b", "x", 1, SAME});
    g_assert_cmpint(twice->verdict, ==, RUN_ERROR);
}

static void running_one_job_again_hides_no_other_jobs_regression(void)
{
    g_autoptr(Result) result = MERGE({"gcc-1", "x", 1, WORSE, 1}, {"gcc-2", "x", 2, SAME, 1},
                                     {"clang-1", "x", 1, SAME, 2}, {"clang-2", "x", 2, SAME, 1});
    g_assert_cmpint(result->verdict, ==, RUN_REGRESSION);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(shards_of_one_class_are_one_comparison);
    ADD_TEST(each_shard_brings_the_code_that_it_compiled_and_explained);
    ADD_TEST(a_mixed_fleet_is_whole_and_a_doubled_one_needs_all);
    ADD_TEST(running_one_job_again_hides_no_other_jobs_regression);
    return g_test_run();
}
