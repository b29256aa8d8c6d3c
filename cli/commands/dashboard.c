#include "report/html/dashboard.h"
#include "cli/filter.h"
#include "runner/git/repository.h"
#include "util/file.h"
#include "util/list.h"
#include "util/log.h"

#define DEFAULT_RUN_ROOM 256 /* MiB: GitHub Pages takes sites of up to 1 GB */

typedef struct {
    Store *store;
    SeriesFilter filter;
    double threshold;
    size_t run_room;
    Dashboard *dashboard;
} Build;

static bool add_runs(const Build *build, GError **error)
{
    const SeriesFilter *wanted = &build->filter;
    RunFilter filter = {.project = wanted->project,
                        .branch = wanted->branch,
                        .machine = wanted->machine,
                        .window = wanted->window};
    g_autoptr(GPtrArray) runs = store_runs(build->store, &filter, error);
    FOR_EACH (const ListedRun, run, runs) {
        bool fits = dashboard_size(build->dashboard) < build->run_room;
        g_autoptr(Result) result =
            store_load_listed(build->store, run, fits ? LOAD_WHOLE : LOAD_OUTLINE, error);
        if (!result)
            return false;
        dashboard_list_run(build->dashboard, result, run->project, fits);
        if (fits && !dashboard_write_run(build->dashboard, result, run->project, run->parts, error))
            return false;
        log_status("run %s", run->id);
    }
    return runs != NULL;
}

static bool announce_series(const Series *series, void *data, GError **error G_GNUC_UNUSED)
{
    dashboard_announce_series(((const Build *)data)->dashboard, series);
    return true;
}

static bool add_series(const Series *series, void *data, GError **error)
{
    const Build *build = data;
    History *history = history_new(series, build->threshold, &build->filter.window);
    log_status("metric %s", series->id);
    return !history || dashboard_add_series(build->dashboard, history, error);
}

static bool add_pages(Build *build, GError **error)
{
    SeriesFilter whole = build->filter;
    whole.window = window_from_start(whole.window);
    return store_each_series(build->store, &build->filter, announce_series, build, error) &&
           add_runs(build, error) &&
           store_each_series(build->store, &whole, add_series, build, error) &&
           dashboard_finish(build->dashboard, error);
}

/* A history that was only imported has no web page, so the clone's stands in. */
static void choose_url(Facts *projects, const char *url)
{
    g_autofree char *identity = repository_identity(".");
    g_autofree char *own = identity && projects->len == 1 ? repository_web_url(identity) : NULL;
    FOR_EACH (const Fact, project, projects) {
        if (url || (own && !*project->value))
            facts_set(projects, project->name, url ? url : own);
    }
}

static bool build_dashboard(Build *build, const char *out, const char *url, GError **error)
{
    g_autoptr(Facts) projects = store_projects(build->store, build->filter.project, error);
    if (!projects)
        return false;
    choose_url(projects, url);
    const Fact *only = projects->len == 1 ? projects->pdata[0] : NULL;
    Masthead masthead = {only && *only->name ? project_title(only->name) : "noisegate", projects};
    g_autoptr(Dashboard) dashboard = build->dashboard = dashboard_open(out, &masthead, error);
    g_autofree char *index = g_build_filename(out, "index.html", NULL);
    return dashboard && add_pages(build, error) && command_say(error, "%s\n", index);
}

static bool check_options(const Call *call, const char *out, const char *url, int run_room,
                          GError **error)
{
    if (!out)
        return fail(error, "say where the site goes: %s", call->command->example);
    if (url && !html_is_web_url(url))
        return fail(error, "--project-url: expected https://HOST/OWNER/NAME, not `%s`", url);
    return run_room >= 0 || fail(error, "--run-room: expected 0 or more, not %d", run_room);
}

bool command_dashboard(Call *call, GError **error)
{
    FilterOptions options = {0};
    const char *out = NULL, *url = NULL;
    int run_room = DEFAULT_RUN_ROOM;
    const GOptionEntry entries[] = {
        OPTION_TEXT("out", &out, "DIR", "Write the site into this folder"),
        OPTION_TEXT("project-url", &url, "URL", "Link each commit to URL/commit/ID"),
        OPTION("run-room", G_OPTION_ARG_INT, &run_room, "MiB for the pages of runs, newest first",
               G_STRINGIFY(DEFAULT_RUN_ROOM)),
        OPTION_SMALLEST_CHANGE(options),
        FILTER_OPTIONS(options),
        {0},
    };
    Build build = {0};
    if (!command_parse(call, entries, error) || !check_options(call, out, url, run_room, error))
        return false;
    g_autoptr(Store) store = build.store =
        filter_open(&options, call->arguments, &build.filter, error);
    build.threshold = options.threshold_value;
    build.run_room = run_room * MEBIBYTE;
    return store && build_dashboard(&build, out, url, error);
}
