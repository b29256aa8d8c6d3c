#include "cli/database.h"
#include "cli/gating.h"
#include "cli/lineage.h"
#include "cli/selection.h"
#include "report/view.h"
#include "runner/cancel.h"
#include "runner/machine.h"
#include "store/history.h"
#include "util/list.h"
#include "util/log.h"
#include "util/text.h"

typedef struct {
    Request request;
    Origin origin;
    int every;
    gboolean again;

    Store *store;
    GPtrArray *line;  /* of Revision; the first is only ever a base */
    GHashTable *done; /* the commits that need no run */
    guint stored, present, failed;
} Backfill;

static void backfill_clear(Backfill *backfill)
{
    g_free(backfill->origin.branch);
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

    g_autoptr(GPtrArray) rows = selection_rows(&backfill->request, config, error);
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
    g_autoptr(Result) result = pipeline_run(request);
    if (!cancel_check(error) || !store_save(backfill->store, result, error))
        return false;

    const Comparison *comparison = result->comparisons->pdata[0];
    const Finding *fault = first_fault(result);
    *sound = !fault || comparison->metrics->len;
    backfill->stored += *sound;
    backfill->failed += !*sound;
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
        if (!sound && i % backfill->every && i + 1 < line->len)
            continue;
        if (sound)
            backfill->present++;
        else if (!measure(backfill, base, head, &sound, error))
            return false;
        proven |= sound;
        if (sound || !proven)
            base = head;
    }
    return true;
}

/* "A..B", "A..", "A" or "A B". */
static GStrv parse_range(GStrv arguments, GError **error)
{
    guint count = g_strv_length(arguments);
    g_auto(GStrv) ends = count == 1 ? g_strsplit(*arguments, "..", 2) : g_strdupv(arguments);
    if (count > 2 || strv_empty(ends) || !*ends[0] || (ends[1] && *ends[1] == '.')) {
        fail(error, "give one range of commits: %s", command_backfill.example);
        return NULL;
    }
    return g_strdupv((char *[]){ends[0], ends[1] && *ends[1] ? ends[1] : "HEAD", NULL});
}

static bool report(const Backfill *backfill, const char *json_path, GError **error)
{
    g_autofree char *text = g_strdup_printf(
        "%u commit%s stored, %u already there, %u could not be measured\n", backfill->stored,
        plural(backfill->stored), backfill->present, backfill->failed);
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "stored", backfill->stored);
    cJSON_AddNumberToObject(json, "present", backfill->present);
    cJSON_AddNumberToObject(json, "failed", backfill->failed);
    return (json_takes_stdout(json_path) || command_print(text, error)) &&
           (!json_path || json_write(json, json_path, error)) &&
           (backfill->stored || backfill->present || !backfill->failed ||
            fail(error, "no commit could be measured"));
}

static bool plan(Backfill *backfill, Yardstick *yardstick, GStrv ends, GError **error)
{
    Request *request = &backfill->request;
    if (backfill->every < 1)
        return fail(error, "--every: expected 1 or more, not %d", backfill->every);
    g_autoptr(Repository) repository = repository_open(".", error);
    if (!repository || !(backfill->line = lineage_between(repository, ends[0], ends[1], error)) ||
        !yardstick_choose(yardstick, repository, ends[1], NULL, request->config_path, error))
        return false;
    const Revision *newest = backfill->line->pdata[backfill->line->len - 1];
    if (!backfill->origin.branch)
        backfill->origin.branch = g_strdup(newest->branch);
    request->origin = &backfill->origin;
    request->benchmarks_from = yardstick->revision;
    request->retrospective = true;
    request->rule = "the commit before it in the backfill";
    return true;
}

static int run(GStrv *arguments, GError **error)
{
    g_auto(GatingOptions) options = {0};
    g_auto(Yardstick) yardstick = {0};
    g_auto(Backfill) backfill = {
        .origin.event = "backfill", .every = 1, .done = g_hash_table_new(g_str_hash, g_str_equal)};
    const GOptionEntry entries[] = {
        OPTION("every", G_OPTION_ARG_INT, &backfill.every, "Measure only every Nth commit", "N"),
        OPTION_FLAG("again", &backfill.again, "Also measure the commits that are there already"),
        OPTION_TEXT("branch", &backfill.origin.branch, "NAME", "The branch whose history this is"),
        OPTION_YARDSTICK(yardstick),
        GATING_OPTIONS(options),
        {0},
    };
    if (!command_parse(&command_backfill, entries, arguments, error) ||
        !gating_request(&options, &backfill.request, error))
        return EXIT_ERROR;
    g_auto(GStrv) ends = parse_range(*arguments, error);
    if (!ends || !plan(&backfill, &yardstick, ends, error))
        return EXIT_ERROR;
    cancel_install();
    backfill.store = database_open(options.db, STORE_WRITE, error);
    bool filled = backfill.store &&
                  (backfill.again || find_done(&backfill, yardstick.config, error)) &&
                  measure_line(&backfill, error);
    return filled && report(&backfill, options.json, error) ? 0 : EXIT_ERROR;
}

const Command command_backfill = {
    .name = "backfill",
    .arguments = "FROM..TO",
    .summary = "Measure a range of old commits into the history",
    .example = "noisegate backfill main~100..main",
    .run = run,
};
