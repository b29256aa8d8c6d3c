/* A subcommand is a file in cli/commands/ and a row of the table in cli/main.c. */
#pragma once

#include "util/json.h"
#include "util/terminal.h"

#define EXIT_ERROR 2

typedef struct Command Command;

typedef struct {
    const Command *command;
    GStrv arguments;
    int status; /* to exit with, if the command does not fail */
} Call;

typedef bool CommandRun(Call *call, GError **error);

struct Command {
    const char *name;
    CommandRun *run;
    const char *arguments; /* for the usage line; NULL if it takes none */
    const char *summary;
    const char *example;
};

CommandRun command_init, command_check, command_build, command_run, command_compare,
    command_calibrate, command_parse_output, command_report, command_comment, command_import,
    command_history, command_changes, command_runs, command_dashboard, command_bisect,
    command_backfill, command_backup, command_prune, command_forget, command_export,
    command_headroom, command_doctor, command_schema;

/* Takes the options, and the command's own name, out of `arguments`. Answers --help, and refuses an
 * output file that must not be replaced (util/outputs.h). */
bool command_parse(Call *call, const GOptionEntry *options, GError **error);

/* Prints `text`, unless the JSON takes standard output. Writes the JSON if `json_path` is set. */
bool command_print(const char *text, const cJSON *json, const char *json_path, GError **error);

/* For a command that has only text to print. */
bool command_say(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Rows for a table of options. Like argv, their texts last as long as the process. */
#define OPTION(name, type, variable, help, argument)                                               \
    {                                                                                              \
        name, 0, G_OPTION_FLAG_NONE, type, variable, help, argument                                \
    }
#define OPTION_TEXT(name, variable, argument, help)                                                \
    OPTION(name, G_OPTION_ARG_FILENAME, (const char **){variable}, help, argument)
#define OPTION_TEXTS(name, variable, argument, help)                                               \
    OPTION(name, G_OPTION_ARG_FILENAME_ARRAY, (GStrv *){variable}, help, argument)
#define OPTION_FLAG(name, variable, help)                                                          \
    OPTION(name, G_OPTION_ARG_NONE, (bool *){variable}, help, NULL)

#define OPTION_CONFIG(variable) OPTION_TEXT("config", variable, "FILE", "Use this config file")
#define OPTION_DB(variable) OPTION_TEXT("db", variable, "FILE", "Use this database")
#define OPTION_JSON(variable)                                                                      \
    OPTION_TEXT("json", variable, "FILE", "Write JSON to FILE; - is standard output")
