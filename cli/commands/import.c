#include "store/import.h"
#include "cli/command.h"
#include "cli/results.h"
#include "engine/database.h"
#include "gate/history/series.h"
#include "runner/formats/saved.h"
#include "runner/git/repository.h"
#include "store/result_file.h"
#include "util/list.h"
#include "util/log.h"
#include "util/outputs.h"
#include "util/text.h"
#include "util/timestamp.h"

#define SHORTEST_FOREIGN_ID 7

typedef struct {
    const char *format, *commit, *time, *benchmark, *project, *machine, *branch, *gate, *db,
        *config_path;

    const Format *harness;
    Config *config;
    const Benchmark *settings; /* in the config; may be NULL */
    Revision *revision;
    Import import;
    GStrv shards; /* files that are read once all have been seen */
} Job;

static void job_clear(Job *job)
{
    g_clear_pointer(&job->config, config_free);
    record_free(job->revision);
    g_strfreev(job->shards);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Job, job_clear)

static bool add_result_file(Job *job, const char *path, GError **error)
{
    g_autoptr(Result) result = result_file_read(path, error);
    if (!result || !result->shards)
        return result && import_run(&job->import, result, error);
    strv_add(&job->shards, path);
    return true;
}

static bool add_shards(Job *job, GError **error)
{
    if (!job->shards)
        return true;
    g_autoptr(GPtrArray) runs = results_load_runs(job->shards, error);
    FOR_EACH (Result, result, runs) {
        if (!import_run(&job->import, result, error))
            return false;
    }
    return runs != NULL;
}

static bool add_harness_output(Job *job, const char *path, GError **error)
{
    g_autoptr(Readings) readings = record_list_new();
    HarnessOutput output = {.row = job->benchmark,
                            .rules = job->settings ? &job->settings->rules : NULL,
                            .omits_twins = true,
                            .benchmark = job->settings};
    double total;
    if (!saved_read(path, job->harness, output, readings, job->import.omissions, &total, error))
        return false;
    FOR_EACH (const Reading, reading, readings) {
        g_autofree char *id = reading_id(reading, job->benchmark);
        g_autofree char *former_id = reading_former_id(reading, job->benchmark);
        Observation observation = {
            job->revision,
            .id = id,
            .unit = reading->unit,
            .timer = reading->timer,
            .better = rules_direction(output.rules, id, reading->source, reading->better),
            .former_id = former_id,
            .value = reading->value};
        if (!import_observation(&job->import, observation, error))
            return false;
    }
    return true;
}

static bool is_format(const Job *job, const char *path, const char *name, const char *suffix)
{
    const char *own = strrchr(path, '.');
    return job->format ? g_str_equal(job->format, name) : own && !g_ascii_strcasecmp(own, suffix);
}

static bool add_file(Job *job, const char *path, GError **error);

/* A folder may hold other things too, as a checkout of a branch does. */
static bool add_if_history(const char *path, const char *relative, const struct stat *status,
                           void *job, GError **error)
{
    bool hidden = *relative == '.' || strstr(relative, "/.");
    return hidden || !S_ISREG(status->st_mode) ||
           !text_matches((char *[]){"*.json", "*.csv", NULL}, relative) ||
           add_file(job, path, error);
}

static bool add_file(Job *job, const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        g_autofree char *folder = g_strconcat(path, "/", NULL); /* which may be a link */
        return file_walk(folder, add_if_history, job, error);
    }
    if (file_is_database(path))
        return import_database(&job->import, path, error);
    if (job->harness || job->settings)
        return add_harness_output(job, path, error);
    if (is_format(job, path, "history-csv", ".csv"))
        return import_history_csv(&job->import, path, error);
    if (is_format(job, path, "data.js", ".js"))
        return import_data_js(&job->import, path, error);
    return add_result_file(job, path, error);
}

/* The clone knows the commit's parents and time. Without it, an id has to do. */
static bool resolve_commit(Job *job, GError **error)
{
    job->revision = record_new(&revision_type);
    g_autoptr(GError) unresolved = NULL;
    g_autoptr(Repository) repository = repository_open(".", &unresolved);
    if (repository && repository_resolve(repository, job->commit, job->revision, &unresolved))
        return true;
    if (strlen(job->commit) < SHORTEST_FOREIGN_ID || !commit_id_check(job->commit, NULL))
        return fail(error, "--commit: %s", unresolved->message);
    job->revision->commit = g_strdup(job->commit);
    job->revision->time = g_get_real_time() / G_USEC_PER_SEC;
    return !job->time || timestamp_parse(job->time, &job->revision->time, error) ||
           fail_within(error, "--time: ");
}

static bool load_settings(Job *job, GError **error)
{
    job->config = config_load(job->config_path, error);
    job->settings =
        job->config ? config_reader(job->config, job->benchmark, job->format, error) : NULL;
    if (job->settings && !job->format)
        job->format = job->settings->format;
    if (job->settings && !job->gate)
        job->gate = job->config->name;
    return job->settings;
}

static bool choose_format(Job *job, GError **error)
{
    static const char *const histories[] = {"result", "history-csv", "data.js", NULL};
    if (job->format ? g_strv_contains(histories, job->format) : !job->benchmark)
        return !(job->commit || job->time || job->benchmark || job->config_path) ||
               fail(error, "--commit, --time, --benchmark and --config go with a harness's output, "
                           "which needs --format or --benchmark");
    if (!job->commit)
        return fail(error, "a harness's output does not say what was measured; give --commit");
    bool configured = !job->format || job->config_path || g_str_equal(job->format, "records");
    if (job->benchmark && configured && !load_settings(job, error))
        return false;
    g_autoptr(GError) unknown = NULL;
    if (job->format && !(job->harness = format_find(job->format, &unknown)))
        return fail(error, "%s; import also reads result, history-csv and data.js",
                    unknown->message);
    return resolve_commit(job, error);
}

static void describe(GString *out, Tally tally, const char *noun)
{
    if (tally.added + tally.known == 0)
        return;
    g_string_append_printf(out, "Imported %" G_GINT64_FORMAT " %s%s", tally.added, noun,
                           plural(tally.added));
    if (tally.known)
        g_string_append_printf(out, " (%" G_GINT64_FORMAT " already there)", tally.known);
    g_string_append_c(out, '\n');
}

/* Reading the open database as a file would drop SQLite's lock on it. */
static bool check_sources(const char *db, GStrv paths, GError **error)
{
    g_autofree char *database = database_path(db);
    FOR_EACH_TEXT (path, paths) {
        if (file_is_same(path, database))
            return fail(error, "%s is the database that it would be imported into", path);
    }
    return true;
}

static bool import_files(Job *job, GStrv paths, GError **error)
{
    g_autoptr(Store) store =
        check_sources(job->db, paths, error) ? database_open(job->db, STORE_WRITE, error) : NULL;
    if (!store || !store_begin(store, error))
        return false;
    g_autofree char *origin = database_project();
    g_autoptr(GPtrArray) omissions = g_ptr_array_new_with_free_func(g_free);
    job->import = (Import){store,     job->project,          origin, job->branch, job->machine,
                           job->gate, .omissions = omissions};
    FOR_EACH_TEXT (path, paths) {
        if (!add_file(job, path, error))
            return false;
        FOR_EACH (const char, omission, omissions)
            log_line("%s: %s", path, omission);
        g_ptr_array_set_size(omissions, 0);
    }
    if (!add_shards(job, error))
        return false;
    g_autoptr(GString) out = g_string_new(NULL);
    describe(out, job->import.runs, "run");
    describe(out, job->import.values, "value");
    if (out->len == 0)
        return fail(error, "there are no values to import in %s", *paths);
    gint64 replaced = store_drop_replaced(store);
    if (replaced)
        g_string_append_printf(out, "Replaced %" G_GINT64_FORMAT " value%s of earlier imports\n",
                               replaced, plural(replaced));
    return database_commit(store, error) && stdout_print(out->str, error);
}

bool command_import(Call *call, GError **error)
{
    g_auto(Job) job = {0};
    const GOptionEntry options[] = {
        OPTION_TEXT("format", &job.format, "F",
                    "result, history-csv, data.js or a harness's format; default: by the suffix"),
        OPTION_TEXT("commit", &job.commit, "REV", "The commit that a harness measured"),
        OPTION_TEXT("time", &job.time, "WHEN", "That commit's time, if this clone lacks it"),
        OPTION_TEXT("benchmark", &job.benchmark, "NAME",
                    "Name the metrics as NAME's; without --format, use its settings"),
        OPTION_CONFIG(&job.config_path),
        OPTION_TEXT("project", &job.project, "NAME", "File everything under this project"),
        OPTION_TEXT("machine", &job.machine, "NAME", "The machine, where a file does not say"),
        OPTION_TEXT("branch", &job.branch, "NAME", "The branch, where a file does not say"),
        OPTION_TEXT("gate", &job.gate, "NAME", "The config's `name`, where a file does not say"),
        OPTION_DB(&job.db),
        {0},
    };
    if (!command_parse(call, options, error))
        return false;
    if (strv_empty(call->arguments))
        return fail(error, "name at least one file to import");
    return choose_format(&job, error) && import_files(&job, call->arguments, error);
}
