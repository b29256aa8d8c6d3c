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
    FOR_EACH (const RunSummary, run, runs) {
        bool fits = dashboard_size(build->dashboard) < build->run_room;
        g_autoptr(Result) result = fits ? store_load(build->store, run->id, error) : NULL;
        if ((fits && !result) || !dashboard_add_run(build->dashboard, run, result, error))
            return false;
        log_status("run %s", run->id);
    }
    return runs != NULL;
}

static bool add_series(const Series *series, void *data, GError **error)
{
    const Build *build = data;
    g_autoptr(GArray) changes = changes_find(series, build->threshold);
    log_status("metric %s", series->id);
    return dashboard_add_series(build->dashboard, series, changes, error);
}

static bool build_dashboard(Build *build, const char *out, const char *url, GError **error)
{
    g_autoptr(Facts) projects = store_projects(build->store, build->filter.project, error);
    if (!projects)
        return false;
    const Fact *only = projects->len == 1 ? projects->pdata[0] : NULL;
    g_autofree char *identity = repository_identity(".");
    g_autofree char *own_url = identity ? repository_web_url(identity) : NULL;
    Masthead masthead = {only && *only->name ? project_title(only->name) : "noisegate",
                         url                    ? url
                         : only && *only->value ? only->value
                                                : own_url};
    g_autoptr(Dashboard) dashboard = build->dashboard = dashboard_open(out, &masthead, error);
    if (!dashboard || !add_runs(build, error) ||
        !store_each_series(build->store, &build->filter, add_series, build, error) ||
        !dashboard_finish(dashboard, error))
        return false;
    g_autofree char *index = g_build_filename(out, "index.html\n", NULL);
    return stdout_print(index, error);
}

static bool check_options(const char *out, const char *url, int run_room, GError **error)
{
    if (!out || !*out)
        return fail(error, "say where the site goes: %s", command_dashboard.example);
    if (url && !html_is_web_url(url))
        return fail(error, "--project-url: expected https://HOST/OWNER/NAME, not `%s`", url);
    return run_room >= 0 || fail(error, "--run-room: expected 0 or more, not %d", run_room);
}

static int run(GStrv *arguments, GError **error)
{
    g_auto(FilterOptions) options = {0};
    g_autofree char *out = NULL;
    g_autofree char *url = NULL;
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
    if (!command_parse(&command_dashboard, entries, arguments, error) ||
        !check_options(out, url, run_room, error))
        return EXIT_ERROR;
    g_autoptr(Store) store = build.store = filter_open(&options, *arguments, &build.filter, error);
    build.threshold = options.threshold_value;
    build.run_room = run_room * MEBIBYTE;
    return store && build_dashboard(&build, out, url, error) ? 0 : EXIT_ERROR;
}

const Command command_dashboard = {
    .name = "dashboard",
    .arguments = "[GLOB…]",
    .summary = "Write the history and the runs as a static site",
    .example = "noisegate dashboard --out site",
    .run = run,
};
