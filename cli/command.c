#include "cli/command.h"

#include "util/list.h"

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
