#include "engine/backfill.h"

#include "engine/commit_range.h"
#include "engine/database.h"
#include "engine/pipeline.h"
#include "engine/selection.h"
#include "engine/yardstick.h"
#include "report/view.h"
#include "runner/process/cancel.h"
#include "store/history.h"
#include "util/list.h"
#include "util/log.h"

typedef struct {
    BackfillPlan *plan;
    BackfillTally *tally;
    Store *store;
    const char *machine;
    GPtrArray *line;       /* of Revision; the first is only ever a base */
    GHashTable *done;      /* the commits that have every row */
    GHashTable *identical; /* "BASE..HEAD" of each run that found nothing to measure */
} Backfill;

/* The commits at which one gate has measured a row as head. */
typedef struct {
    const char *gate;
    const MatrixRow *row;
    GHashTable *commits;
} Measured;

/* A filter's glob also matches inside an id, where a case may have the name of a row. */
static bool note_measured(const Series *series, void *data, G_GNUC_UNUSED GError **error)
{
    Measured *measured = data;
    if (!g_str_equal(series->gate, measured->gate) || !matrix_row_yields(measured->row, series->id))
        return true;
    FOR_EACH_VALUE (const Point, point, series->points) {
        if (point->base_commit)
            g_hash_table_add(measured->commits, g_strdup(point->commit));
    }
    return true;
}

/* Leaves in `done` only the commits at which this gate and class of machine have measured the row's
 * `cases`, a glob, or anything of the row if that is NULL. */
static bool require(Backfill *backfill, const MatrixRow *row, const char *cases, GError **error)
{
    g_autofree char *glob = g_strconcat(row->name, cases ? "/" : "*", cases, NULL);
    SeriesFilter filter = {(char *[]){glob, NULL}, backfill->plan->branch, backfill->machine};
    const char *gate = backfill->plan->request.config->name;
    g_autoptr(GHashTable) commits = table_by_text(NULL);
    Measured measured = {gate ? gate : "", row, commits};
    if (!store_each_series(backfill->store, &filter, note_measured, &measured, error))
        return false;
    FOR_EACH (const Revision, revision, backfill->line) {
        if (!g_hash_table_contains(commits, revision->commit))
            g_hash_table_remove(backfill->done, revision->commit);
    }
    return true;
}

/* The verdict `identical` does not show this alone. An empty shard has it too, and so has a work
 * tree that undoes its commit, and another gate that ignores other files. */
static bool shows_same_code(const Result *result, const Config *config)
{
    const Comparison *comparison = result->comparisons->pdata[0];
    return result->kind == KIND_RUN && !result->origin.pull_request &&
           g_strcmp0(result->gate, config->name) == 0 && !comparison->sides[SIDE_HEAD].dirty &&
           comparison->artifacts.status == ARTIFACTS_IDENTICAL;
}

static bool find_identical(Backfill *backfill, GError **error)
{
    RunFilter filter = {.verdict = run_verdict_names[RUN_IDENTICAL]};
    g_autoptr(GPtrArray) runs = store_runs(backfill->store, &filter, error);
    FOR_EACH (const ListedRun, run, runs) {
        g_autoptr(Result) result = store_load_listed(backfill->store, run, LOAD_OUTLINE, error);
        if (!result)
            return false;
        const Revision *sides = ((const Comparison *)result->comparisons->pdata[0])->sides;
        if (sides[SIDE_BASE].commit && shows_same_code(result, backfill->plan->request.config))
            g_hash_table_add(backfill->identical, g_strjoin("..", sides[SIDE_BASE].commit,
                                                            sides[SIDE_HEAD].commit, NULL));
    }
    return runs != NULL;
}

static bool find_done(Backfill *backfill, GError **error)
{
    const Request *request = &backfill->plan->request;
    g_autoptr(GPtrArray) rows = selection_rows(request, request->config, ROWS_WITH_COMMAND, error);
    FOR_EACH (Revision, revision, backfill->line)
        g_hash_table_add(backfill->done, revision->commit);
    if (!rows || !find_identical(backfill, error))
        return false;
    FOR_EACH (const MatrixRow, row, rows) {
        if (!row->cases && !require(backfill, row, NULL, error))
            return false;
        FOR_EACH_TEXT (cases, row->cases) {
            if (!require(backfill, row, cases, error))
                return false;
        }
    }
    return true;
}

/* `*sound` tells whether the run showed that both commits work. */
static bool measure(Backfill *backfill, const Revision *base, const Revision *head, bool *sound,
                    GError **error)
{
    Request *request = &backfill->plan->request;
    request->base = base->commit;
    request->head = head->commit;
    request->seed++;
    g_autoptr(Result) result = pipeline_run(&mode_backfill, request);
    if (!cancel_check(error) || !database_save(backfill->plan->db, result, error))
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
 * chain. Until some run has worked, a failure may be the base's fault, so each failed head becomes
 * the next base. */
static bool measure_line(Backfill *backfill, GError **error)
{
    const GPtrArray *line = backfill->line;
    const Revision *base = line->pdata[0];
    bool proven = false;
    for (guint i = 1; i < line->len; i++) {
        const Revision *head = line->pdata[i];
        g_autofree char *span = g_strjoin("..", base->commit, head->commit, NULL);
        bool sound = g_hash_table_contains(backfill->done, head->commit) ||
                     g_hash_table_contains(backfill->identical, span);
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

bool backfill_run(BackfillPlan plan, BackfillTally *tally, GError **error)
{
    g_autoptr(Repository) repository = repository_open(".", error);
    g_autoptr(GPtrArray) line =
        repository ? commit_range(repository, plan.oldest, plan.newest, error) : NULL;
    g_autoptr(Config) config =
        line ? yardstick_choose(&plan.request, repository, plan.newest, NULL, error) : NULL;
    g_autoptr(Store) store = config ? database_open(plan.db, STORE_WRITE, error) : NULL;
    if (!store)
        return false;

    const Revision *newest = line->pdata[line->len - 1];
    plan.branch = plan.branch ? plan.branch : newest->branch;
    plan.request.origin = &(Origin){.event = "backfill", .branch = (char *)plan.branch};
    plan.request.rule = "the commit before it in the backfill";
    g_autoptr(GHashTable) done = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) identical = table_by_text(NULL);
    g_autofree char *machine = database_machine();
    Backfill backfill = {&plan, tally, store, machine, line, done, identical};
    return (plan.again || find_done(&backfill, error)) && measure_line(&backfill, error);
}
