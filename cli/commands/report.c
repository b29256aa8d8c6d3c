#include "cli/command.h"
#include "cli/results.h"
#include "report/brief.h"
#include "report/csv.h"
#include "report/html/html.h"
#include "report/junit.h"
#include "report/markdown.h"
#include "report/text.h"
#include "store/result_file.h"

static char *as_text(const Result *result)
{
    return report_text(result, stdout_wants_colour());
}

static char *as_full_text(const Result *result)
{
    return report_text_in_full(result, stdout_wants_colour());
}

static char *as_markdown(const Result *result)
{
    return report_markdown(result, NULL);
}

typedef struct {
    const char *name;
    char *(*render)(const Result *result);
} Style;

static const Style styles[] = {
    {"text", as_text},   {"markdown", as_markdown}, {"html", report_html},
    {"csv", report_csv}, {"junit", report_junit},   {"brief", report_brief},
};

static const Style *find_style(const char *name, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(styles); i++) {
        if (g_str_equal(styles[i].name, name))
            return &styles[i];
    }
    fail(error, "--as: `%s` is not one of text, markdown, html, csv, junit, brief", name);
    return NULL;
}

static bool report(Call *call, GError **error)
{
    const char *as = NULL, *json = NULL;
    bool all = false, exit_code = false;
    const GOptionEntry entries[] = {
        OPTION_TEXT("as", &as, "STYLE", "text (the default), markdown, html, csv, junit or brief"),
        OPTION_FLAG("all", &all, "List every row in the text"),
        OPTION_FLAG("exit-code", &exit_code, "Exit as the run did, and not with 0"),
        OPTION_JSON(&json),
        {0},
    };
    if (!command_parse(call, entries, error))
        return false;
    if (all && as && !g_str_equal(as, "text"))
        return fail(error, "--all is for text; html, csv and junit always have every row");
    bool complete;
    const Style *style = find_style(as ? as : "text", error);
    g_autoptr(Result) result = style ? results_load(call->arguments, &complete, error) : NULL;
    if (!result || (json && !result_file_write(result, json, error)))
        return false;
    g_autofree char *text = json_takes_stdout(json) ? g_strdup("")
                            : all                   ? as_full_text(result)
                                                    : style->render(result);
    call->status = !complete ? EXIT_ERROR : exit_code ? result_exit_code(result) : 0;
    return stdout_print(text, error);
}

const Command command_report = {
    .name = "report",
    .arguments = "RESULT.json…",
    .summary = "Show a result file, or the merged files of several shards",
    .example = "noisegate report --as markdown shard-*.json",
    .run = report,
};
