#include "cli/command.h"

#include "util/file.h"
#include "util/list.h"
#include "util/log.h"

#include <unistd.h>

/* GOption leaves the program's name, and sometimes the "--" that ended the options. */
static void keep_operands(GStrv *arguments)
{
    GStrv operands = g_new0(char *, 1);
    bool ended = false;
    FOR_EACH_TEXT (argument, *arguments + 1) {
        if (!ended && g_str_equal(argument, "--"))
            ended = true;
        else
            strv_add(&operands, argument);
    }
    g_strfreev(*arguments);
    *arguments = operands;
}

bool command_parse(const Command *command, const GOptionEntry *options, GStrv *arguments,
                   GError **error)
{
    g_autofree char *program = g_strconcat("noisegate ", command->name, NULL);
    g_autofree char *example = g_strconcat("Example:\n  ", command->example, NULL);
    g_autoptr(GOptionContext) context = g_option_context_new(command->arguments);
    g_set_prgname(program);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, example);
    g_option_context_add_main_entries(context, options, NULL);

    g_autoptr(GError) refusal = NULL;
    if (!g_option_context_parse_strv(context, arguments, &refusal))
        return fail(error, "%s; see `%s --help`", refusal->message, program);
    keep_operands(arguments);
    return command->arguments || strv_empty(*arguments) ||
           fail(error, "unexpected argument `%s`; see `%s --help`", **arguments, program);
}

bool json_takes_stdout(const char *json_path)
{
    return g_strcmp0(json_path, "-") == 0;
}

bool stdout_wants_colour(void)
{
    return isatty(STDOUT_FILENO) && !g_getenv("NO_COLOR") && g_strcmp0(g_getenv("TERM"), "dumb");
}

bool command_print(const char *text, GError **error)
{
    log_clear();
    return file_write("-", text, strlen(text), error);
}
