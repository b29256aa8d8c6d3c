#include "cli/stages.h"

#include "cli/selection.h"
#include "runner/interleave.h"
#include "runner/session.h"
#include "runner/site.h"
#include "util/list.h"

/* Enough for the noise to show its shape. */
#define CALIBRATION_PAIRS 44

static bool measure_row(Pipeline *pipeline, const MatrixRow *row, const Schedule *schedule,
                        GError **error)
{
    const Benchmark *benchmark = row->benchmark;
    bool gating = pipeline->request->kind == KIND_RUN;
    Arm arms[] = {
        {.site = pipeline->sites[SIDE_BASE],
         .command = benchmark->run,
         .doubtful = gating && pipeline->base_unconfigured,
         .absent = benchmark->only == SIDE_HEAD},
        {.site = pipeline->sites[SIDE_HEAD],
         .command = benchmark->run,
         .comparison = pipeline->comparison,
         .doubtful = benchmark->only == SIDE_BASE},
    };
    Study study = {.benchmark = benchmark,
                   .name = row->name,
                   .values = row->values,
                   .unchecked = pipeline->request->retrospective,
                   .arms = arms,
                   .arm_count = SIDE_COUNT};
    return interleave(&study, schedule, error);
}

bool stage_measure(Pipeline *pipeline, GError **error)
{
    const Request *request = pipeline->request;
    const Config *config = pipeline->config;
    FOR_EACH_SIDE (side) {
        if (!site_prepare(pipeline->sites[side], config, NULL, error))
            return false;
    }
    g_autoptr(Placement) placement =
        placement_new(pipeline->sites[SIDE_BASE], pipeline->sites[SIDE_HEAD], error);
    g_autoptr(GPtrArray) rows = placement ? selection_rows(request, config, error) : NULL;
    if (!rows)
        return false;

    Schedule schedule = {.alpha = selection_alpha(request, config),
                         .aliases = config->aliases,
                         .least_pairs = request->kind == KIND_CALIBRATE ? CALIBRATION_PAIRS : 0,
                         .seed = request->seed,
                         .prepare_timeout = config->prepare_timeout,
                         .placement = placement,
                         .rows = rows->len};
    FOR_EACH (const MatrixRow, row, rows) {
        schedule.position++;
        if (!measure_row(pipeline, row, &schedule, error))
            return false;
    }
    selection_check_gates(config, pipeline->comparison);
    return true;
}

static bool rehearse_row(const Study *study, const Config *config, bool prepare, GError **error)
{
    if (prepare && !study_prepare(study, 0, config->prepare_timeout, error))
        return false;
    g_autoptr(Session) session = session_open(study, error);
    g_autoptr(Readings) readings = session ? session_run(session, 0, true, NULL, error) : NULL;
    return readings;
}

bool rehearse(Pipeline *pipeline, Site *site, const char *name, const char *const *wrapper,
              bool prepare, GError **error)
{
    const Config *config = pipeline->config;
    if (prepare && !site_prepare(site, config, NULL, error))
        return false;
    g_autoptr(GPtrArray) rows = selection_rows(pipeline->request, config, error);
    FOR_EACH (const MatrixRow, row, rows) {
        Study study = {.benchmark = row->benchmark,
                       .name = row->name,
                       .values = row->values,
                       .wrapper = wrapper,
                       .arms = &(Arm){.site = site, .command = row->benchmark->run},
                       .arm_count = 1};
        if ((!name || g_str_equal(name, row->name)) &&
            !rehearse_row(&study, config, prepare, error))
            return false;
    }
    return rows;
}
