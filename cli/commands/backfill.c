#include "cli/database.h"
#include "cli/gating.h"
#include "cli/lineage.h"
#include "report/view.h"
#include "runner/cancel.h"
#include "runner/machine.h"
#include "store/history.h"
#include "util/list.h"
#include "util/log.h"
#include "util/text.h"

extern const Command command_backfill;

typedef struct {
    Request request;
    const char *branch;
    int every;
    gboolean again;

    Store *store;
    GHashTable *known; /* the commits that need no run */
    guint stored, present, failed;
} Backfill;

static bool note_measured(const Series *series, void *known, G_GNUC_UNUSED GError **error)
{
    for (guint i = 0; i < series->points->len; i++) {
        const Point *point = series_point(series, i);
        if (point->base_commit)
            g_hash_table_add(known, (char *)point->commit);
    }
    return true;
}

/* Those measured as head on this kind of machine, and those found to change nothing. */
static bool find_known(Backfill *backfill, GError **error)
{
    Hardware *hardware = record_new(&hardware_type);
    machine_describe(hardware);
    g_autofree char *machine = hardware_class(hardware);
    record_free(hardware);

    SeriesFilter measured = {backfill->request.only, backfill->branch, machine};
    RunFilter unchanged = {.verdict = run_verdict_names[RUN_IDENTICAL], .branch = backfill->branch};
    g_autoptr(GPtrArray) runs = store_runs(backfill->store, &unchanged, error);
    FOR_EACH (const RunSummary, run, runs) {
        if (run->kind == KIND_RUN && g_strcmp0(run->base, run->head) != 0)
            g_hash_table_add(backfill->known, (char *)g_intern_string(run->head));
    }
    return runs &&
           store_each_series(backfill->store, &measured, note_measured, backfill->known, error);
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
static bool measure_line(Backfill *backfill, const GPtrArray *line, GError **error)
{
    const Revision *base = line->pdata[0];
    bool proven = false;
    for (guint i = 1; i < line->len; i++) {
        const Revision *head = line->pdata[i];
        bool sound = g_hash_table_contains(backfill->known, head->commit);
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

static bool fill(Backfill *backfill, Yardstick *yardstick, GStrv ends, GError **error)
{
    g_autoptr(Repository) repository = repository_open(".", error);
    g_autoptr(GPtrArray) line =
        repository ? lineage_between(repository, ends[0], ends[1], error) : NULL;
    if (!line || !yardstick_choose(yardstick, repository, ends[1], NULL,
                                   backfill->request.config_path, error))
        return false;
    const Revision *newest = line->pdata[line->len - 1];
    if (!backfill->branch)
        backfill->branch = newest->branch;

    Origin origin = {.event = "backfill", .branch = (char *)backfill->branch};
    backfill->request.origin = &origin;
    backfill->request.benchmarks_from = yardstick->revision;
    backfill->request.retrospective = true;
    backfill->request.rule = "the commit before it in the backfill";
    cancel_install();
    g_autoptr(GHashTable) known = backfill->known = g_hash_table_new(g_str_hash, g_str_equal);
    return (backfill->again || find_known(backfill, error)) && measure_line(backfill, line, error);
}

static int run(GStrv *arguments, GError **error)
{
    g_auto(GatingOptions) options = {0};
    g_auto(Yardstick) yardstick = {0};
    g_autofree char *branch = NULL;
    Backfill backfill = {.every = 1};
    const GOptionEntry entries[] = {
        OPTION("every", G_OPTION_ARG_INT, &backfill.every, "Measure only every Nth commit", "N"),
        OPTION_FLAG("again", &backfill.again, "Also measure the commits that are there already"),
        OPTION_TEXT("branch", &branch, "NAME", "The branch whose history this is"),
        OPTION_YARDSTICK(yardstick),
        GATING_OPTIONS(options),
        {0},
    };
    if (!command_parse(&command_backfill, entries, arguments, error) ||
        !gating_request(&options, &backfill.request, error))
        return EXIT_ERROR;
    if (backfill.every < 1) {
        fail(error, "--every: expected 1 or more, not %d", backfill.every);
        return EXIT_ERROR;
    }
    backfill.branch = branch;
    g_auto(GStrv) ends = parse_range(*arguments, error);
    g_autoptr(Store) store = backfill.store =
        ends ? database_open(options.db, STORE_WRITE, error) : NULL;
    bool filled = store && fill(&backfill, &yardstick, ends, error);
    return filled && report(&backfill, options.json, error) ? 0 : EXIT_ERROR;
}

const Command command_backfill = {
    .name = "backfill",
    .arguments = "FROM..TO",
    .summary = "Measure a range of old commits into the history",
    .example = "noisegate backfill main~100..main",
    .run = run,
};
