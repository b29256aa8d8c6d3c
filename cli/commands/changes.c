#include "cli/filter.h"
#include "report/history_changes.h"
#include "util/text.h"

#define EXIT_WORSE 1

typedef struct {
    double threshold;
    Window window;
    Table *table;
    cJSON *list;
    guint series, changes, failing, fixed;
} Findings;

static bool add_series(const Series *series, void *data, GError **error G_GNUC_UNUSED)
{
    Findings *findings = data;
    g_autoptr(History) history = history_new(series, findings->threshold, &findings->window);
    findings->series++;
    for (guint i = 0; history && i < history->changes->len; i++) {
        const Change *change = history_change(history, i);
        changes_table_add(findings->table, &history->series, change);
        cJSON_AddItemToArray(findings->list, change_json(&history->series, change));
        findings->changes++;
        findings->failing += change_fails(change);
        findings->fixed += change->outcome == OUTCOME_FIXED;
    }
    return true;
}

static bool print_findings(const Findings *findings, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    if (findings->changes == 0) {
        line_append(out, TINT_NONE, "No changes in %u series", findings->series);
    } else {
        g_autofree char *fixed = g_strdup_printf(", besides %u since fixed", findings->fixed);
        line_append(out, TINT_NONE, "%u change%s in %u series; %u made the code worse%s",
                    findings->changes, plural(findings->changes), findings->series,
                    findings->failing, findings->fixed ? fixed : "");
        g_string_append_c(out, '\n');
        table_render(findings->table, out);
    }
    return stdout_print(out->str, error);
}

static int run(GStrv *arguments, GError **error)
{
    g_auto(FilterOptions) options = {0};
    g_autofree char *json = NULL;
    gboolean gating = false;
    const GOptionEntry entries[] = {
        OPTION_FLAG("fail", &gating, "Exit 1 if the code is still worse, and nobody accepted it"),
        OPTION_SMALLEST_CHANGE(options),
        FILTER_OPTIONS(options),
        OPTION_JSON(&json),
        {0},
    };
    SeriesFilter filter;
    if (!command_parse(&command_changes, entries, arguments, error))
        return EXIT_ERROR;
    g_autoptr(Store) store = filter_open(&options, *arguments, &filter, error);
    if (!store)
        return EXIT_ERROR;

    g_autoptr(Table) table = changes_table_new(stdout_wants_colour());
    g_autoptr(cJSON) document = cJSON_CreateObject();
    Findings findings = {options.threshold_value, filter.window, table,
                         cJSON_AddArrayToObject(document, "changes")};
    filter.window = window_from_start(filter.window);
    if (!store_each_series(store, &filter, add_series, &findings, error))
        return EXIT_ERROR;
    if (gating && findings.series == 0) {
        fail(error, "no series matches, so --fail has nothing to watch");
        return EXIT_ERROR;
    }
    if ((json && !json_write(document, json, error)) ||
        (!json_takes_stdout(json) && !print_findings(&findings, error)))
        return EXIT_ERROR;
    return gating && findings.failing ? EXIT_WORSE : 0;
}

const Command command_changes = {
    "changes", "[GLOB…]", "Find steps and drift in the history, and tell the code from the machine",
    "noisegate changes 'decode*' --since 7d --fail", run};
