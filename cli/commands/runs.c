#include "cli/filter.h"
#include "report/history_runs.h"
#include "report/text.h"
#include "store/result_file.h"
#include "util/list.h"
#include "util/log.h"

#define DEFAULT_LIMIT 30

static bool show_run(Store *store, const char *id, const char *json, GError **error)
{
    g_autoptr(Result) result = store_load(store, id, error);
    if (!result || (json && !result_file_write(result, json, error)))
        return false;
    g_autofree char *text = report_text_in_full(result, stdout_wants_colour());
    return json_takes_stdout(json) || stdout_print(text, error);
}

static GPtrArray *summarise(Store *store, const RunFilter *filter, GError **error)
{
    g_autoptr(GPtrArray) listed = store_runs(store, filter, error);
    g_autoptr(GPtrArray) runs = record_list_new();
    FOR_EACH (const ListedRun, run, listed) {
        g_autoptr(Result) result = store_load_listed(store, run, LOAD_OUTLINE, error);
        if (!result)
            return NULL;
        g_ptr_array_add(runs, run_summary_new(result, run->project));
    }
    return listed ? g_steal_pointer(&runs) : NULL;
}

static bool list_runs(Store *store, const RunFilter *filter, const char *json, GError **error)
{
    g_autoptr(GPtrArray) runs = summarise(store, filter, error);
    if (!runs)
        return false;
    if (runs->len == 0)
        log_line("No run matches.");
    else if (runs->len == filter->most)
        log_line("These are the latest %u; --limit 0 lists all.", runs->len);
    g_autoptr(cJSON) document = cJSON_CreateObject();
    cJSON *list = cJSON_AddArrayToObject(document, "runs");
    FOR_EACH (const RunSummary, run, runs)
        record_write(&run_summary_type, run, json_add_item(list));
    g_autofree char *text = report_runs(runs, stdout_wants_colour());
    return command_print(runs->len ? text : "", document, json, error);
}

static bool check_options(GStrv ids, const char *verdict, int limit, GError **error)
{
    if (g_strv_length(ids) > 1)
        return fail(error, "name one run to show, or none to list them");
    if (limit < 0)
        return fail(error, "--limit: expected 0 or more");
    g_autofree char *verdicts = g_strjoinv(", ", (GStrv)run_verdict_names);
    return !verdict || g_strv_contains(run_verdict_names, verdict) ||
           g_str_equal(verdict, verdict_names[VERDICT_ACCEPTED]) ||
           fail(error, "--verdict: expected %s or accepted, not `%s`", verdicts, verdict);
}

bool command_runs(Call *call, GError **error)
{
    FilterOptions options = {0};
    const char *search = NULL, *commit = NULL;
    const char *verdict = NULL, *json = NULL;
    int limit = DEFAULT_LIMIT;
    const GOptionEntry entries[] = {
        OPTION_TEXT("search", &search, "TEXT",
                    "Only runs with TEXT in a note, title or reason, or of #N"),
        OPTION_TEXT("commit", &commit, "ID", "Only runs whose head starts with ID"),
        OPTION_TEXT("verdict", &verdict, "NAME", "Only runs with this verdict, or `accepted`"),
        OPTION("limit", G_OPTION_ARG_INT, &limit, "List at most N; 0 is all", "N"),
        FILTER_OPTIONS(options),
        OPTION_JSON(&json),
        {0},
    };
    SeriesFilter common;
    if (!command_parse(call, entries, error) ||
        !check_options(call->arguments, verdict, limit, error))
        return false;
    g_autoptr(Store) store = filter_open(&options, NULL, &common, error);
    RunFilter filter = {search,         commit,  common.project, common.branch,
                        common.machine, verdict, common.window,  limit};
    return store && (*call->arguments ? show_run(store, *call->arguments, json, error)
                                      : list_runs(store, &filter, json, error));
}
