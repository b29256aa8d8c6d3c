#include "engine/stages/measure.h"

#include "engine/idle_gates.h"
#include "engine/rehearse.h"
#include "util/list.h"

static void report_unmeasured(const Pipeline *pipeline)
{
    g_auto(GStrv) names = NULL;
    FOR_EACH (const MatrixRow, row, pipeline->rows) {
        const BenchmarkRun *run = comparison_benchmark(pipeline->comparison, row->name);
        if (!run || !run->pairs)
            strv_add(&names, row->name);
    }
    g_autofree char *summary = strv_summary(names, 10);
    if (names)
        comparison_report(pipeline->comparison, SEVERITY_WARNING, NULL, "not measured: %s",
                          summary);
}

static void row_free(void *data)
{
    g_free(((BenchmarkRow *)data)->arms);
    g_free(data);
}

/* Only a gate can do with one pair. The other commands want to know the size of each change. */
static bool measures_all(const Pipeline *pipeline)
{
    const Request *request = pipeline->request;
    return request->all || request->precision > 0 || request->yardstick ||
           pipeline->result->kind != KIND_RUN;
}

bool measure_rows(Pipeline *pipeline, ArmMaker *make_arms, PageCache *page_cache, GError **error)
{
    const Config *config = pipeline->config;
    const Request *request = pipeline->request;
    Schedule schedule = {.all_rows = pipeline->all_rows,
                         .all = measures_all(pipeline),
                         .aliases = config->aliases,
                         .least_pairs = request->least_pairs,
                         .precision = request->precision,
                         .pardonable = pipeline->waivers->len > 0,
                         .seed = request->seed,
                         .prepare_timeout = config->prepare_timeout,
                         .page_cache = page_cache};

    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(row_free);
    bool made = true;
    FOR_EACH (const MatrixRow, wanted, pipeline->rows) {
        BenchmarkRow row = row_with_arms(wanted, NULL, 0);
        made = made && make_arms(pipeline, &row, error);
        g_ptr_array_add(rows, g_memdup2(&row, sizeof row));
    }
    if (!made || !interleave(rows, &schedule, error)) {
        report_unmeasured(pipeline);
        return false;
    }
    FOR_EACH (Comparison, comparison, pipeline->result->comparisons)
        idle_gates_report(config, pipeline->rows, comparison);
    return true;
}

static bool arms_of_sides(Pipeline *pipeline, BenchmarkRow *row, GError **error G_GNUC_UNUSED)
{
    const Benchmark *benchmark = row->benchmark;
    Arm arms[] = {
        {.dir = pipeline->dirs[SIDE_BASE],
         .command = benchmark->run,
         .doubtful = pipeline->base_unconfigured,
         .absent = benchmark->only == SIDE_HEAD},
        {.dir = pipeline->dirs[SIDE_HEAD],
         .command = benchmark->run,
         .comparison = pipeline->comparison,
         .doubtful = benchmark->only == SIDE_BASE},
    };
    row->arms = g_memdup2(arms, sizeof arms);
    row->arm_count = SIDE_COUNT;
    return true;
}

bool stage_measure(Pipeline *pipeline, GError **error)
{
    g_autoptr(PageCache) page_cache =
        page_cache_new(pipeline->dirs[SIDE_BASE], pipeline->dirs[SIDE_HEAD], error);
    return page_cache && measure_rows(pipeline, arms_of_sides, page_cache, error);
}
