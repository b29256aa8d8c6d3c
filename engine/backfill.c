#include "engine/backfill.h"

#include "engine/database.h"
#include "engine/pipeline.h"
#include "engine/selection.h"
#include "report/view.h"
#include "runner/machine/describe.h"
#include "runner/process/cancel.h"
#include "store/history.h"
#include "util/list.h"
#include "util/log.h"

typedef struct {
    const BackfillPlan *plan;
    BackfillTally *tally;
    Request request;
    Origin origin;
    Store *store;
    GPtrArray *line;  /* of Revision; the first is only ever a base */
    GHashTable *done; /* the commits that need no run */
} Backfill;

static void backfill_clear(Backfill *backfill)
{
    g_clear_pointer(&backfill->store, store_close);
    g_clear_pointer(&backfill->line, g_ptr_array_unref);
    g_hash_table_unref(backfill->done);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Backfill, backfill_clear)

static bool note_measured(const Series *series, void *commits, G_GNUC_UNUSED GError **error)
{
    for (guint i = 0; i < series->points->len; i++) {
        const Point *point = series_point(series, i);
        if (point->base_commit)
            g_hash_table_add(commits, (char *)point->commit);
    }
    return true;
}

/* Takes out of `done` the commits that this kind of machine has not run the row on, as head. */
static bool require_row(Backfill *backfill, const char *row, const char *machine, GError **error)
{
    g_autofree char *cases = g_strconcat(row, "/*", NULL);
    g_autofree char *measures = g_strconcat(row, ":*", NULL);
    SeriesFilter filter = {(char *[]){cases, measures, NULL}, backfill->origin.branch, machine};
    g_autoptr(GHashTable) measured = g_hash_table_new(g_str_hash, g_str_equal);
    if (!store_each_series(backfill->store, &filter, note_measured, measured, error))
        return false;
    FOR_EACH (const Revision, revision, backfill->line) {
        if (!g_hash_table_contains(measured, revision->commit))
            g_hash_table_remove(backfill->done, revision->commit);
    }
    return true;
}

/* A commit is done if it has every benchmark, or if a run found that it changes nothing. */
static bool find_done(Backfill *backfill, const Config *config, GError **error)
{
    Hardware *hardware = record_new(&hardware_type);
    machine_describe(hardware);
    g_autofree char *machine = hardware_class(hardware);
    record_free(hardware);

    g_autoptr(GPtrArray) rows =
        selection_rows(&backfill->request, config, ROWS_WITH_COMMAND, error);
    if (!rows)
        return false;
    FOR_EACH (Revision, revision, backfill->line)
        g_hash_table_add(backfill->done, revision->commit);
    FOR_EACH (const MatrixRow, row, rows) {
        if (!require_row(backfill, row->name, machine, error))
            return false;
    }
    RunFilter filter = {.verdict = run_verdict_names[RUN_IDENTICAL]};
    g_autoptr(GPtrArray) runs = store_runs(backfill->store, &filter, error);
    FOR_EACH (const RunSummary, run, runs) {
        if (run->kind == KIND_RUN && !run->pull_request && g_strcmp0(run->base, run->head) != 0)
            g_hash_table_add(backfill->done, (char *)g_intern_string(run->head));
    }
    return runs != NULL;
}

/* `*sound` tells whether the run showed that both commits work. */
static bool measure(Backfill *backfill, const Revision *base, const Revision *head, bool *sound,
                    GError **error)
{
    Request *request = &backfill->request;
    request->base = base->commit;
    request->head = head->commit;
    request->seed++;
    g_autoptr(Result) result = pipeline_run(&mode_backfill, request);
    if (!cancel_check(error) || !store_save(backfill->store, result, error))
        return false;

    const Comparison *comparison = result->comparisons->pdata[0];
    const Finding *fault = first_fault(result);
    *sound = !fault;
    FOR_EACH (const Metric, metric, comparison->metrics)
        *sound = *sound || metric->source != SOURCE_ARTIFACT;
    backfill->tally->stored += *sound;
    backfill->tally->failed += !*sound;
    g_autofree char *headline = view_headline(result);
    log_line("%.12s: %s", head->commit, fault ? fault->message : headline);
    return true;
}

/* Each commit is compared with the last one that worked, so a broken one leaves no hole in the
 * chain. Until one has worked, a failure may as well be the base's. */
static bool measure_line(Backfill *backfill, GError **error)
{
    const GPtrArray *line = backfill->line;
    const Revision *base = line->pdata[0];
    bool proven = false;
    for (guint i = 1; i < line->len; i++) {
        const Revision *head = line->pdata[i];
        bool sound = g_hash_table_contains(backfill->done, head->commit);
        if (!sound && i % backfill->plan->every && i + 1 < line->len)
            continue;
        if (sound)
            backfill->tally->present++;
        else if (!measure(backfill, base, head, &sound, error))
            return false;
        proven |= sound;
        if (sound || !proven)
            base = head;
    }
    return true;
}

static bool find_line(Backfill *backfill, Yardstick *yardstick, GError **error)
{
    const BackfillPlan *plan = backfill->plan;
    Request *request = &backfill->request;
    g_autoptr(Repository) repository = repository_open(".", error);
    if (!repository ||
        !(backfill->line = commit_range(repository, plan->oldest, plan->newest, error)) ||
        !yardstick_choose(yardstick, repository, plan->newest, NULL, request->config_path, error))
        return false;

    const Revision *newest = backfill->line->pdata[backfill->line->len - 1];
    backfill->origin = (Origin){.event = "backfill",
                                .branch = plan->branch ? (char *)plan->branch : newest->branch};
    request->origin = &backfill->origin;
    request->yardstick = yardstick->revision;
    request->rule = "the commit before it in the backfill";
    return true;
}

bool backfill_run(const BackfillPlan *plan, Yardstick *yardstick, BackfillTally *tally,
                  GError **error)
{
    g_auto(Backfill) backfill = {plan, tally, plan->request,
                                 .done = g_hash_table_new(g_str_hash, g_str_equal)};
    if (!find_line(&backfill, yardstick, error))
        return false;
    cancel_install();
    backfill.store = database_open(plan->db, STORE_WRITE, error);
    return backfill.store && (plan->again || find_done(&backfill, yardstick->config, error)) &&
           measure_line(&backfill, error);
}
