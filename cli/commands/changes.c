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
} ChangeList;

static bool add_series(const Series *series, void *data, GError **error G_GNUC_UNUSED)
{
    ChangeList *found = data;
    g_autoptr(History) history = history_new(series, found->threshold, &found->window);
    found->series++;
    for (guint i = 0; history && i < history->changes->len; i++) {
        const Change *change = history_change(history, i);
        changes_table_add(found->table, &history->series, change);
        cJSON_AddItemToArray(found->list, change_json(&history->series, change));
        found->changes++;
        found->failing += change_fails(change);
        found->fixed += change->outcome == OUTCOME_FIXED;
    }
    return true;
}

static char *as_text(const ChangeList *found)
{
    GString *out = g_string_new(NULL);
    if (found->changes == 0) {
        line_append(out, TINT_NONE, "No changes in %u series", found->series);
    } else {
        g_autofree char *fixed = g_strdup_printf(", besides %u since fixed", found->fixed);
        line_append(out, TINT_NONE, "%u change%s in %u series; %u made the code worse%s",
                    found->changes, plural(found->changes), found->series, found->failing,
                    found->fixed ? fixed : "");
        g_string_append_c(out, '\n');
        table_render(found->table, out);
    }
    return g_string_free(out, FALSE);
}

static int run(GStrv *arguments, GError **error)
{
    FilterOptions options = {0};
    const char *json = NULL;
    bool gating = false;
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
    ChangeList found = {options.threshold_value, filter.window, table,
                        cJSON_AddArrayToObject(document, "changes")};
    filter.window = window_from_start(filter.window);
    if (!store_each_series(store, &filter, add_series, &found, error))
        return EXIT_ERROR;
    if (gating && found.series == 0) {
        fail(error, "no series matches, so --fail has nothing to watch");
        return EXIT_ERROR;
    }
    g_autofree char *text = as_text(&found);
    if (!command_print(text, document, json, error))
        return EXIT_ERROR;
    return gating && found.failing ? EXIT_WORSE : 0;
}

const Command command_changes = {
    "changes", "[GLOB…]", "Find steps and drift in the history, and tell the code from the machine",
    "noisegate changes 'decode*' --since 7d --fail", run};
