#include "cli/command.h"
#include "cli/results.h"
#include "report/brief.h"
#include "report/csv.h"
#include "report/html/html.h"
#include "report/junit.h"
#include "report/markdown.h"
#include "report/text.h"
#include "store/result_file.h"
#include "util/text.h"

static char *as_text(const Result *result)
{
    return report_text(result, stdout_wants_colour());
}

static char *as_markdown(const Result *result)
{
    return report_markdown(result, NULL);
}

static const char *const style_names[] = {"text",  "markdown", "html", "csv",
                                          "junit", "brief",    NULL};
static char *(*const styles[])(const Result *result) = {as_text,    as_markdown,  report_html,
                                                        report_csv, report_junit, report_brief};

bool command_report(Call *call, GError **error)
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
    int style = 0;
    if (as && !text_choose(style_names, as, &style, error))
        return fail_within(error, "--as: ");
    if (all && styles[style] != as_text)
        return fail(error, "--all is for text; html, csv and junit always have every row");
    bool complete;
    g_autoptr(Result) result = results_load(call->arguments, &complete, error);
    if (!result || (json && !result_file_write(result, json, error)))
        return false;
    g_autofree char *text = json_takes_stdout(json) ? g_strdup("")
                            : all ? report_text_in_full(result, stdout_wants_colour())
                                  : styles[style](result);
    call->status = !complete ? EXIT_ERROR : exit_code ? result_exit_code(result) : 0;
    return stdout_print(text, error);
}
