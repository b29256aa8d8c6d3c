/* For `noisegate check`, which runs each row once. Only a trial can tell which metrics are gated,
 * so that one process's readings are fed to a trial as both sides of every pair. */
#include "engine/idle_gates.h"
#include "engine/rehearse.h"
#include "engine/stages/start_up.h"
#include "gate/verdict/trial.h"
#include "runner/measure/warm_up.h"
#include "runner/process/cancel.h"
#include "runner/workspace/keeper.h"
#include "util/list.h"
#include "util/log.h"
#include "util/text.h"

#include <math.h>

/* A gate's seconds, for both sides. */
typedef struct {
    double preparing;
    double quiet; /* of measuring, if every row is decided as early as it can be */
    double noisy; /* if none ever is */
    bool crowds;  /* some row's processes may load together */
} Forecast;

static void add_row(Forecast *forecast, const Benchmark *benchmark, double alpha, double process)
{
    forecast->crowds |= benchmark->gpu || benchmark->service.reuse;
    double pair = SIDE_COUNT * process;
    Looks looks = {.alpha = alpha, .scarce = USUAL_PAIRS * pair > benchmark->budget};
    double fewest = looks_fewest(&looks) * pair;
    double thorough = 2 * USUAL_PAIRS * pair;
    forecast->quiet +=
        benchmark->warmup * pair + (thorough < benchmark->budget / 3 ? thorough : fewest);
    forecast->noisy +=
        benchmark->warmup * pair + fmax(fewest, fmin(MOST_PAIRS * pair, 2 * benchmark->budget));
}

static bool add_metrics(const BenchmarkRow *row, const TrialPlan *plan, const Readings *readings,
                        GError **error)
{
    const Arm *head = &row->arms[SIDE_HEAD];
    g_autoptr(Trial) trial = trial_new(plan);
    for (; head->record->pairs < USUAL_PAIRS; head->record->pairs++) {
        if (!trial_add(trial, readings, readings, SIDE_BASE, error))
            return false;
    }
    if (!trial_look(trial, ENDLESS_ROOM, error))
        return false;
    g_ptr_array_extend_and_steal(head->comparison->metrics, trial_take_metrics(trial));
    return true;
}

/* `first_start`, from before the row ran, may have been slow for cold caches. So the start is timed
 * again before the row is blamed. */
static void warn_if_idle(const BenchmarkRow *row, double first_start, double wall)
{
    if (wall < 2 * first_start && wall < 2 * start_up_seconds(row))
        comparison_report(row->arms[SIDE_HEAD].comparison, SEVERITY_WARNING, row->name,
                          "it does next to nothing: most of its time goes on starting the "
                          "interpreter and importing. Does the command run the benchmarks, or only "
                          "define them?");
}

static bool try_row(Pipeline *pipeline, const MatrixRow *wanted, Forecast *forecast, GError **error)
{
    const Benchmark *benchmark = wanted->benchmark;
    SideDir *dir = pipeline->dirs[SIDE_HEAD];
    BenchmarkRun *record = record_append(pipeline->comparison->benchmarks, &benchmark_run_type);
    record->name = g_strdup(wanted->name);
    Arm arms[] = {{.dir = dir, .command = benchmark->run, .absent = true},
                  {dir, benchmark->run, .comparison = pipeline->comparison, .record = record}};
    BenchmarkRow row = row_with_arms(wanted, arms, SIDE_COUNT);
    Account account = account_open(pipeline->all_rows, SIDE_COUNT);
    TrialPlan plan = {benchmark->name, row.name, &benchmark->rules, pipeline->config->aliases,
                      &account};

    g_autoptr(GTimer) timer = g_timer_new();
    if (!row_prepare(&row, SIDE_HEAD, pipeline->config->prepare_timeout, error))
        return false;
    forecast->preparing += SIDE_COUNT * g_timer_elapsed(timer, NULL);

    log_line("running %s", row.name);
    double start_up = start_up_seconds(&row);
    g_autoptr(ProbeSet) probes = probe_set_open(&row, error);
    g_timer_start(timer);
    g_autoptr(Execution) execution = probes ? probe_set_run(probes, SIDE_HEAD, false, error) : NULL;
    add_row(forecast, benchmark, account_offer(&account), g_timer_elapsed(timer, NULL));
    if (execution)
        warn_if_idle(&row, start_up, execution->outcome.wall);
    return execution && add_metrics(&row, &plan, execution->readings, error);
}

static void report_forecast(Pipeline *pipeline, Forecast forecast)
{
    const BuildRecord *build = pipeline->builds[SIDE_HEAD].record;
    double before = SIDE_COUNT * (build ? build->seconds : 0) + forecast.preparing;
    g_autofree char *whole = text_duration(before + forecast.quiet);
    g_autofree char *building = text_duration(before);
    g_autofree char *quiet = text_duration(forecast.quiet), *noisy = text_duration(forecast.noisy);
    comparison_report(pipeline->comparison, SEVERITY_NOTE, NULL,
                      "a gate should take about %s: %s to build and prepare both sides, and %s to "
                      "measure, or up to %s if the timings are noisy%s",
                      whole, building, quiet, noisy,
                      forecast.crowds ? ". That is for one process at a time; GPU programs and "
                                        "reused servers that fit side by side need about a quarter"
                                      : "");
}

bool stage_try_rows(Pipeline *pipeline, GError **error)
{
    g_autoptr(GTimer) timer = g_timer_new();
    if (!keeper_prepare_side(pipeline->dirs[SIDE_HEAD], pipeline->config, NULL, error))
        return false;
    Forecast forecast = {SIDE_COUNT * g_timer_elapsed(timer, NULL)};
    FOR_EACH (const MatrixRow, row, pipeline->rows) {
        g_autoptr(GError) failure = NULL;
        bool ran = try_row(pipeline, row, &forecast, &failure);
        if (!cancel_check(error))
            return false;
        if (!ran)
            comparison_report_error(pipeline->comparison, row->name, failure);
    }
    idle_gates_report(pipeline->config, pipeline->rows, pipeline->comparison);
    if (comparison_verdict(pipeline->comparison) < RUN_INVALID)
        report_forecast(pipeline, forecast);
    return true;
}
