#include "cli/command.h"

#include "config/config.h"
#include "engine/database.h"
#include "util/list.h"
#include "util/log.h"
#include "util/outputs.h"
#include "util/text.h"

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

/* An option of one of these names writes a file, in whichever command has it. */
static const OutputKind output_kinds[] = {
    {"json", "\\s*(\\{\\s*[\"}]|\\[\\s*[{\\]])"},
    {"csv", "commit,time,"},
};

/* An option of one of these names may name a file that is read. */
static char *const input_options[] = {"config", "db", "from", "run", NULL};

/* How --help shows the argument of an option that takes a path. */
static char *const path_arguments[] = {"*FILE", "DIR", "PATH", NULL};

static const OutputKind *output_kind(const GOptionEntry *option)
{
    for (size_t i = 0; i < G_N_ELEMENTS(output_kinds); i++) {
        if (g_str_equal(option->long_name, output_kinds[i].name))
            return &output_kinds[i];
    }
    return NULL;
}

static bool note_all_read(char *const *paths, GError **error)
{
    FOR_EACH_TEXT (path, paths) {
        if (!outputs_note_read(path, error))
            return false;
    }
    return true;
}

/* Any file that the command line names in another way is taken to be read: as an operand, as a word
 * of a command to compare, or by one of the input options. */
static bool check_paths(const GOptionEntry *options, char *const *operands, GError **error)
{
    g_auto(GStrv) named = g_strdupv((char *[]){CONFIG_FILE, NULL});
    for (const GOptionEntry *option = options; option->long_name; option++) {
        const char *value =
            option->arg == G_OPTION_ARG_FILENAME ? *(char **)option->arg_data : NULL;
        if (value && !*value && text_matches(path_arguments, option->arg_description))
            return fail(error, "--%s is empty; give a path", option->long_name);
        if (g_str_equal(option->long_name, "db") && !database_check_path(value, error))
            return false;
        if (value && output_kind(option) && !outputs_declare(value, output_kind(option), error))
            return fail_within(error, "--%s: ", option->long_name);
        if (value && strv_has(input_options, option->long_name))
            strv_add(&named, value);
    }
    FOR_EACH_TEXT (operand, operands) {
        g_auto(GStrv) words = NULL;
        if (g_shell_parse_argv(operand, NULL, &words, NULL) && !note_all_read(words, error))
            return false;
    }
    return note_all_read(named, error) && note_all_read(operands, error);
}

/* GOption sets a gboolean, and allocates texts. This sets a bool instead, and owns the texts. */
static bool parse_options(GOptionContext *context, const GOptionEntry *options, GStrv *arguments,
                          GError **error)
{
    static GSList *texts;
    size_t count = 0;
    while (options[count].long_name)
        count++;
    g_autofree GOptionEntry *entries = g_memdup2(options, (count + 1) * sizeof *options);
    g_autofree gboolean *flags = g_new0(gboolean, count);
    for (size_t i = 0; i < count; i++) {
        if (options[i].arg == G_OPTION_ARG_NONE)
            entries[i].arg_data = &flags[i];
    }
    g_option_context_add_main_entries(context, entries, NULL);
    bool parsed = g_option_context_parse_strv(context, arguments, error);
    for (size_t i = 0; i < count; i++) {
        if (flags[i])
            *(bool *)options[i].arg_data = true;
        if (options[i].arg == G_OPTION_ARG_FILENAME ||
            options[i].arg == G_OPTION_ARG_FILENAME_ARRAY)
            texts = g_slist_prepend(texts, *(void **)options[i].arg_data);
    }
    return parsed;
}

bool command_parse(Call *call, const GOptionEntry *options, GError **error)
{
    const Command *command = call->command;
    GStrv *arguments = &call->arguments;
    g_autofree char *program = g_strconcat("noisegate ", command->name, NULL);
    g_autofree char *example = g_strconcat("Example:\n  ", command->example, NULL);
    g_autoptr(GOptionContext) context = g_option_context_new(command->arguments);
    g_set_prgname(program);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, example);

    g_autoptr(GError) refusal = NULL;
    if (!parse_options(context, options, arguments, &refusal))
        return fail(error, "%s; see `%s --help`", refusal->message, program);
    keep_operands(arguments);
    if (!command->arguments && !strv_empty(*arguments))
        return fail(error, "unexpected argument `%s`; see `%s --help`", **arguments, program);
    return check_paths(options, *arguments, error);
}

bool command_print(const char *text, const cJSON *json, const char *json_path, GError **error)
{
    log_clear();
    return (json_takes_stdout(json_path) || stdout_print(text, error)) &&
           (!json_path || json_write(json, json_path, error));
}

bool command_say(GError **error, const char *format, ...)
{
    g_autofree char *text = FORMATTED(format);
    return stdout_print(text, error);
}
