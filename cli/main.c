#include "cli/command.h"
#include "util/log.h"
#include "util/secrets.h"
#include "util/text.h"

#include <fcntl.h>
#include <locale.h>
#include <stdio.h>
#include <unistd.h>

static const Command commands[] = {
    {"init", command_init, NULL, "Write a noisegate.yml and a workflow for this repository",
     "noisegate init"},
    {"check", command_check, NULL,
     "Build the work tree, run each benchmark once, and show what a gate would measure",
     "noisegate check --only decode"},
    {"run", command_run, NULL,
     "Build base and head, benchmark them interleaved, and fail on a regression",
     "noisegate run --base main --only 'decode*'"},
    {"build", command_build, NULL,
     "Build and check both sides, and pack them for `run --from` on another machine",
     "noisegate build --out sides.pack"},
    {"compare", command_compare, "['COMMAND A' 'COMMAND B'…]",
     "Measure commands, or the config's variants, against the first",
     "noisegate compare --matrix level=1,9 'gzip -$level -c data' 'xz -$level -c data'"},
    {"calibrate", command_calibrate, NULL,
     "Measure head against itself: this machine's noise and smallest visible change",
     "noisegate calibrate --only decode"},
    {"parse", command_parse_output, "FILE",
     "Show the metrics that a harness's output or a log holds",
     "noisegate parse --format google-benchmark micro.json"},
    {"report", command_report, "RESULT.json…",
     "Show a result file, or the merged files of several shards",
     "noisegate report --as markdown shard-*.json"},
    {"comment", command_comment, "RESULT.json…", "Create or update the pull request's comment",
     "noisegate comment shard-1.json shard-2.json"},
    {"import", command_import, "FILE…",
     "Add result files, a folder, a database, harness output or another tool's history",
     "noisegate import --format google-benchmark --commit HEAD micro.json"},
    {"export", command_export, NULL,
     "Write each run on a branch as a small file, which import reads",
     "noisegate export --out history/runs"},
    {"history", command_history, "[GLOB…]", "Show how each metric moved over the commits",
     "noisegate history 'decode*' --since 90d"},
    {"changes", command_changes, "[GLOB…]",
     "Find steps and drift in the history, and tell the code from the machine",
     "noisegate changes 'decode*' --since 7d --fail"},
    {"runs", command_runs, "[ID]", "List past runs, or show one again in full",
     "noisegate runs --search 'tile size'"},
    {"dashboard", command_dashboard, "[GLOB…]", "Write the history and the runs as a static site",
     "noisegate dashboard --out site"},
    {"bisect", command_bisect, "OLD NEW", "Find the commit that made a metric worse, or better",
     "noisegate bisect v1.4 main --metric decode/tokens=4096:wall"},
    {"backfill", command_backfill, "FROM..TO", "Measure a range of old commits into the history",
     "noisegate backfill main~100..main"},
    {"backup", command_backup, "FILE", "Copy the database, even while it is in use",
     "noisegate backup \"backups/$(date +%F).db\""},
    {"prune", command_prune, NULL, "Drop old raw samples or stored logs, and keep every summary",
     "noisegate prune --older-than 90d"},
    {"forget", command_forget, "GLOB…", "Drop a series from the history, or one commit's values",
     "noisegate forget 'decode*' --commit HEAD --dry-run"},
    {"headroom", command_headroom, NULL, "Work out the most that an optimisation can gain",
     "noisegate headroom --total 100ms --part 50ms --floor 25ms"},
    {"doctor", command_doctor, NULL,
     "Say whether this machine is fit to measure on, and what would help", "noisegate doctor"},
    {"schema", command_schema, NULL, "Print the JSON Schema of noisegate.yml, for an editor",
     "noisegate schema > noisegate.schema.json"},
};

static void print_usage(FILE *stream)
{
    fputs("noisegate: did this change make anything slower, for certain, and where?\n\n"
          "Usage: noisegate COMMAND [OPTION…]\n\n",
          stream);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(stream, "  %-10s %s\n", commands[i].name, commands[i].summary);
    fputs("\n`noisegate COMMAND --help` gives its options and an example.\n", stream);
}

static const Command *find_command(const char *name, GError **error)
{
    const char *names[G_N_ELEMENTS(commands) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        names[i] = commands[i].name;
        if (g_str_equal(name, names[i]))
            return &commands[i];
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
