#include "cli/command.h"
#include "util/log.h"
#include "util/secrets.h"
#include "util/text.h"

#include <fcntl.h>
#include <locale.h>
#include <stdio.h>
#include <unistd.h>

static const Command *const commands[] = {
    &command_init,     &command_check,     &command_run,          &command_build,
    &command_compare,  &command_calibrate, &command_parse_output, &command_report,
    &command_comment,  &command_import,    &command_export,       &command_history,
    &command_changes,  &command_runs,      &command_dashboard,    &command_bisect,
    &command_backfill, &command_backup,    &command_prune,        &command_forget,
    &command_headroom, &command_doctor,    &command_schema,
};

static void print_usage(FILE *stream)
{
    fputs("noisegate: did this change make anything slower, for certain, and where?\n\n"
          "Usage: noisegate COMMAND [OPTION…]\n\n",
          stream);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(stream, "  %-10s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\n`noisegate COMMAND --help` gives its options and an example.\n", stream);
}

static const Command *find_command(const char *name, GError **error)
{
    const char *names[G_N_ELEMENTS(commands) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        names[i] = commands[i]->name;
        if (g_str_equal(name, names[i]))
            return commands[i];
    }
    const char *nearest = text_nearest(name, names);
    if (nearest)
        fail(error, "unknown command `%s`; did you mean `%s`?", name, nearest);
    else
        fail(error, "unknown command `%s`; see `noisegate --help`", name);
    return NULL;
}

/* Otherwise the next file that we open takes a closed stream's number, and what is printed. */
static void plug_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", O_RDONLY); /* writing to it fails, as it would have */
    }
}

int main(int argc, char **argv)
{
    plug_closed_streams();

    /* Text is UTF-8 and numbers have a decimal point, whatever the user's locale. */
    setlocale(LC_CTYPE, "C.UTF-8");

    if (argc < 2) {
        print_usage(stderr);
        return EXIT_ERROR;
    }
    if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, argv[1])) {
        print_usage(stdout);
        return 0;
    }
    if (g_str_equal(argv[1], "--version")) {
        puts("noisegate " NOISEGATE_VERSION);
        return 0;
    }

    secrets_note_environment();
    g_autoptr(GError) error = NULL;
    Call call = {find_command(argv[1], &error), g_strdupv(argv + 1)};
    bool done = call.command && call.command->run(&call, &error);
    g_strfreev(call.arguments);
    if (error)
        log_line("%s", error->message);
    return done && !error ? call.status : EXIT_ERROR;
}
