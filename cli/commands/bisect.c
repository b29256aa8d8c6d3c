#include "engine/bisect.h"
#include "cli/run_options.h"
#include "report/blame.h"
#include "runner/process/cancel.h"

static bool print_blame(const Blame *blame, const char *json_path, GError **error)
{
    g_autofree char *text = report_blame(blame, stdout_wants_colour());
    g_autoptr(cJSON) json = record_write(&blame_type, blame, cJSON_CreateObject());
    return (json_takes_stdout(json_path) || stdout_print(text, error)) &&
           (!json_path || json_write(json, json_path, error));
}

static Blame *search(Bisect *bisect, Yardstick *yardstick, const char *good, const char *bad,
                     GError **error)
{
    Request *request = &bisect->request;
    g_autofree char *benchmark = g_strndup(request->metric, strcspn(request->metric, "/:"));
    g_autoptr(Repository) repository = bisect->repository = repository_open(".", error);
    if (!repository ||
        !yardstick_choose(yardstick, repository, bad, benchmark, request->config_path, error))
        return NULL;
    request->yardstick = yardstick->revision;
    request->rule = "a step of a bisection";
    bisect->config = yardstick->config;
    cancel_install();
    return bisect_run(bisect, good, bad, error);
}

static int run(GStrv *arguments, GError **error)
{
    g_auto(RunOptions) options = {0};
    g_auto(Yardstick) yardstick = {0};
    g_autofree char *metric = NULL;
    gboolean first_parent = FALSE;
    const GOptionEntry entries[] = {
        OPTION_TEXT("metric", &metric, "ID", "The metric that got worse, or better"),
        OPTION_FLAG("first-parent", &first_parent, "Blame a merge without looking inside it"),
        OPTION_FRESH(options),
        OPTION_YARDSTICK(yardstick),
        RUN_OPTIONS(options),
        {0},
    };
    Bisect bisect = {0};
    if (!command_parse(&command_bisect, entries, arguments, error) ||
        !run_options_apply(&options, &bisect.request, error))
        return EXIT_ERROR;
    if (g_strv_length(*arguments) != 2 || !metric) {
        fail(error, "give an older commit, a newer one and a metric: %s", command_bisect.example);
        return EXIT_ERROR;
    }
    bisect.request.metric = metric;
    bisect.first_parent = first_parent;
    bisect.db = options.delivery.db;
    g_autoptr(Blame) blame = search(&bisect, &yardstick, (*arguments)[0], (*arguments)[1], error);
    return blame && print_blame(blame, options.delivery.json, error) ? 0 : EXIT_ERROR;
}

const Command command_bisect = {
    .name = "bisect",
    .arguments = "OLD NEW",
    .summary = "Find the commit that made a metric worse, or better",
    .example = "noisegate bisect v1.4 main --metric decode/tokens=4096:wall",
    .run = run,
};
