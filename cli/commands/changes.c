#include "cli/filter.h"
#include "engine/publish.h"
#include "github/issue.h"
#include "github/token.h"
#include "report/history_changes.h"
#include "runner/process/cancel.h"
#include "util/list.h"
#include "util/text.h"

#define EXIT_WORSE 1

typedef struct {
    double threshold;
    Window window;
    Table *table;
    cJSON *document;
    Bulletin *bulletin;
    guint series, changes, failing, fixed, jumps;
} ChangeList;

/* A jump is no change yet, so a script does not find it among them. */
static cJSON *list_for(cJSON *document, const Change *change)
{
    const char *name = change->kind == CHANGE_JUMP ? "jumps" : "changes";
    cJSON *list = cJSON_GetObjectItemCaseSensitive(document, name);
    return list ? list : cJSON_AddArrayToObject(document, name);
}

static bool add_series(const Series *series, void *data, GError **error G_GNUC_UNUSED)
{
    ChangeList *found = data;
    g_autoptr(History) history = history_new(series, found->threshold, &found->window);
    found->series++;
    if (!history)
        return true;
    bulletin_add(found->bulletin, history);
    FOR_EACH_VALUE (const Change, change, history->changes) {
        changes_table_add(found->table, &history->series, change);
        cJSON_AddItemToArray(list_for(found->document, change),
                             change_json(&history->series, change));
        found->changes += change->kind != CHANGE_JUMP;
        found->jumps += change->kind == CHANGE_JUMP;
        found->failing += change_fails(change);
        found->fixed += change->outcome == OUTCOME_FIXED;
    }
    return true;
}

static char *as_text(const ChangeList *found)
{
    GString *out = g_string_new(NULL);
    if (found->changes == 0)
        g_string_printf(out, "No changes in %u series", found->series);
    else
        g_string_printf(out, "%u change%s in %u series; %u made the code worse", found->changes,
                        plural(found->changes), found->series, found->failing);
    if (found->fixed)
        g_string_append_printf(out, ", besides %u since fixed", found->fixed);
    if (found->jumps)
        g_string_append_printf(out, "; %u " JUMPED, found->jumps);
    g_string_append_c(out, '\n');
    if (found->changes || found->jumps)
        table_render(found->table, g_string_append_c(out, '\n'));
    return g_string_free(out, FALSE);
}

/* The window is no part of it, so that the issue stays the same one when --since is moved. */
static char *scope_of(const SeriesFilter *filter)
{
    g_autofree char *globs = g_strjoinv("\n", filter->globs);
    return g_strjoin("\t", globs, filter->project ? filter->project : "",
                     filter->branch ? filter->branch : "", filter->machine ? filter->machine : "",
                     NULL);
}

static bool update_issue(const Bulletin *bulletin, const SeriesFilter *filter, const char *token,
                         GError **error)
{
    g_autofree char *scope = scope_of(filter);
    g_auto(Event) event = {0};
    cancel_install();
    return event_read(&event, error) && publish_issue(&event, token, bulletin, scope, error);
}

typedef struct {
    FilterOptions filter;
    const char *form, *json;
    bool gating, issue;
} Options;

static bool list_changes(Store *store, const Options *options, SeriesFilter filter, int *status,
                         GError **error)
{
    g_autofree char *token = options->issue ? token_take() : NULL;
    g_autoptr(Facts) projects = store_projects(store, filter.project, error);
    g_autoptr(Table) table = changes_table_new(stdout_wants_colour());
    g_autoptr(Bulletin) bulletin = bulletin_new(projects);
    g_autoptr(cJSON) document = cJSON_CreateObject();
    cJSON_AddArrayToObject(document, "changes");
    ChangeList found = {options->filter.threshold_value, filter.window, table, document, bulletin};
    filter.window = window_from_start(filter.window);
    if (!projects || !store_each_series(store, &filter, add_series, &found, error))
        return false;
    if ((options->gating || options->issue) && found.series == 0)
        return fail(error, "no series matches, so --%s has nothing to watch",
                    options->gating ? "fail" : "issue");
    g_autofree char *text = g_str_equal(options->form, "text")
                                ? as_text(&found)
                                : bulletin_markdown(bulletin, ISSUE_LIMIT);
    *status = options->gating && found.failing ? EXIT_WORSE : 0;
    return command_print(text, document, options->json, error) &&
           (!options->issue || update_issue(bulletin, &filter, token, error));
}

bool command_changes(Call *call, GError **error)
{
    Options options = {0};
    const GOptionEntry entries[] = {
        OPTION_FLAG("fail", &options.gating,
                    "Exit 1 if the code is still worse, and nobody accepted it"),
        OPTION_TEXT("as", &options.form, "FORM", "text, or markdown for what is still worse"),
        OPTION_FLAG("issue", &options.issue, "Keep a GitHub issue up to date with that Markdown"),
        OPTION_SMALLEST_CHANGE(options.filter),
        FILTER_OPTIONS(options.filter),
        OPTION_JSON(&options.json),
        {0},
    };
    SeriesFilter filter;
    if (!command_parse(call, entries, error))
        return false;
    options.form = options.form ? options.form : "text";
    if (!g_strv_contains((const char *[]){"text", "markdown", NULL}, options.form))
        return fail(error, "--as: expected text or markdown, not `%s`", options.form);
    g_autoptr(Store) store = filter_open(&options.filter, call->arguments, &filter, error);
    return store && list_changes(store, &options, filter, &call->status, error);
}
