/* Reads what a harness reports, and what `metrics:` names. A results file that an earlier run left,
 * or that is committed, is never taken for this run's: only what a process writes to it is read.
 *
 * In our own folders it is also removed before each process, since some harnesses write a header
 * only to a new file. A glob may match the benchmark's inputs too, so of its files only those go
 * that a run has written. Elsewhere a file may be the user's, and stays. */
#include "runner/probes/format.h"

#include "runner/formats/formats.h"
#include "runner/probes/logs.h"
#include "runner/process/environment.h"
#include "util/list.h"
#include "util/own.h"
#include "util/text.h"

#define MOST_REMARKS 3

#define OWN_RESULTS "NOISEGATE_RESULTS"

/* Kept with an execution: the LogMark of each results file at its start, by path. */
#define MARKS "format"

typedef struct {
    const Format *format;
    GHashTable *written; /* the paths that have been read */
    guint *remarked;     /* for each arm: the most remarks that one of its processes has had */
} State;

static bool wanted(const BenchmarkRow *row)
{
    return benchmark_reports(row->benchmark);
}

static bool open_state(void *data, const BenchmarkRow *row, GError **error)
{
    State *state = data;
    state->written = table_by_text(NULL);
    state->remarked = g_new0(guint, row->arm_count);
    return !row->benchmark->format || (state->format = format_find(row->benchmark->format, error));
}

static void close_state(void *data, const BenchmarkRow *row G_GNUC_UNUSED)
{
    State *state = data;
    g_hash_table_unref(state->written);
    g_free(state->remarked);
}

/* NULL for standard output. The name may use the matrix's variables, as the command does. */
static char *results_name(const Execution *execution)
{
    const char *results = benchmark_results_file(execution->row->benchmark);
    const char *own = g_environ_getenv(execution->env, OWN_RESULTS);
    return own ? g_strdup(own) : results ? environment_expand_text(execution->env, results) : NULL;
}

static bool is_glob(const char *name)
{
    return strpbrk(name, "*?");
}

/* The files that the name stands for at present. */
static GPtrArray *results_paths(const Execution *execution, const char *name)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    const char *root = g_path_is_absolute(name) ? "" : execution->dir->tree;
    g_auto(GStrv) matches = is_glob(name) ? file_glob(root, name) : NULL;
    if (!matches)
        g_ptr_array_add(paths, side_dir_locate(execution->dir, name));
    FOR_EACH_TEXT (match, matches) {
        g_autofree char *path = g_strconcat(root, "/", match, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(paths, side_dir_locate(execution->dir, path));
    }
    return paths;
}

/* A harness that takes turns waits between cases. That is harmless to the cases' own times, but
 * would count in `metrics` or `phases`, which may time the whole process. And two processes that
 * run together must not write to one file, so the results have to be inside the side dir. */
static bool can_take_turns(const State *state, const Execution *execution, const char *name)
{
    const Benchmark *benchmark = execution->row->benchmark;
    g_autofree char *path = side_dir_locate(execution->dir, name);
    g_autofree char *real = path_resolve_folders(path);
    return format_takes_turns(state->format) && !benchmark->metrics->len &&
           !benchmark->phases->len && path_below(execution->dir->folder, real);
}

static bool remove_own(const char *path, GError **error)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return fail(error, "`results: %s` is not a regular file", path);
    g_autofree char *real = path_resolve_folders(path);
    return !own_reaches(real) || own_remove(real, error);
}

static GRegex *as_word(const char *results)
{
    g_autofree char *text = g_regex_escape_string(results, -1);
    g_autofree char *word = g_strconcat("(?<![\\w./-])", text, "(?![\\w./-])", NULL);
    return g_regex_new(word, G_REGEX_RAW, 0, NULL);
}

bool results_can_be_private(const BenchmarkRow *row)
{
    const char *results = benchmark_results_file(row->benchmark);
    g_autoptr(GRegex) word = results && !is_glob(results) ? as_word(results) : NULL;
    bool named = word;
    for (guint arm = 0; named && arm < row->arm_count; arm++)
        named = g_regex_match(word, row->arms[arm].command, 0, NULL);
    return named;
}

/* Copies of one side would write over each other's results, so each is told of a file of its own.
 */
static void make_private(Execution *execution)
{
    g_autofree char *name = results_name(execution), *last = g_path_get_basename(name);
    g_autofree char *own = g_build_filename(execution->scratch, last, NULL);
    g_autofree char *command = execution->command;
    g_autoptr(GRegex) word = as_word(benchmark_results_file(execution->row->benchmark));
    execution->command =
        g_regex_replace_literal(word, command, -1, 0, "${" OWN_RESULTS "}", 0, NULL);
    execution->env = g_environ_setenv(execution->env, OWN_RESULTS, own, TRUE);
}

static bool clear_results(void *data, Execution *execution, GError **error)
{
    State *state = data;
    const BenchmarkRow *row = execution->row;
    if (row->benchmark->gpu && execution->alive > 1 && results_can_be_private(row))
        make_private(execution);
    g_autofree char *name = results_name(execution);
    if (!name)
        return true;
    execution->asks = execution->asks || can_take_turns(state, execution, name);
    GHashTable *marks = table_by_text(g_free);
    g_datalist_set_data_full(&execution->kept, MARKS, marks, (GDestroyNotify)g_hash_table_unref);
    g_autoptr(GPtrArray) paths = results_paths(execution, name);
    FOR_EACH (const char, path, paths) {
        bool stale = !is_glob(name) || g_hash_table_contains(state->written, path);
        if (stale && !remove_own(path, error))
            return false;
        LogMark mark = log_mark(path);
        if (mark.changed)
            g_hash_table_insert(marks, g_strdup(path), g_memdup2(&mark, sizeof mark));
    }
    if (g_hash_table_size(marks) > 0)
        file_await_tick();
    return true;
}

/* Adds what the process wrote to each file, by the file's name. */
static bool load_results(State *state, Execution *execution, const char *name, Facts *files,
                         GError **error)
{
    g_autoptr(GPtrArray) paths = results_paths(execution, name);
    GHashTable *marks = g_datalist_get_data(&execution->kept, MARKS);
    size_t size = 0;
    FOR_EACH (const char, path, paths) {
        const LogMark *before = g_hash_table_lookup(marks, path);
        gint64 changed = log_mark(path).changed;
        if (!changed || (before && changed == before->changed))
            continue;
        g_autoptr(GString) bytes = log_gained(path, before, &size, error);
        if (!bytes)
            return false;
        const char *below = path_below(execution->dir->tree, path);
        g_autofree char *text = text_decode_redrawn(bytes->str, bytes->len);
        facts_append(files, below ? below : path, text);
        g_hash_table_add(state->written, g_strdup(path));
    }
    return files->len > 0 || fail(error, "it did not write %s, which `results:` names",
                                  execution->row->benchmark->results);
}

/* The program's own words go below the first line, which is all that a comment shows. */
static void report_remarks(const Execution *execution, const Facts *remarks)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autoptr(GString) words = g_string_new(NULL);
    for (guint i = 0; i < remarks->len; i++) {
        const Fact *remark = remarks->pdata[i];
        g_strv_builder_add(builder, remark->name);
        if (i < MOST_REMARKS && *remark->value)
            g_string_append_printf(words, "\n%s: %s", remark->name, remark->value);
    }
    g_auto(GStrv) sentences = g_strv_builder_end(builder);
    g_autofree char *summary = strv_summary(sentences, MOST_REMARKS);
    row_report(execution->row, execution->arm, SEVERITY_WARNING, "not measured on %s: %s%s",
               execution->dir->name, summary, words->str);
}

static bool can_fail(const Benchmark *benchmark, const Readings *readings)
{
    FOR_EACH (const Reading, reading, readings) {
        if (reading->role == ROLE_TOTAL)
            return true;
    }
    return benchmark->rules.gate || benchmark->rules.limits[SIDE_HEAD] ||
           benchmark->phases->len > 0 || benchmark->metrics->len > 0;
}

static bool read_format(const State *state, const Execution *execution, HarnessOutput output,
                        Facts *remarks, GError **error)
{
    const Outcome *outcome = &execution->outcome;
    g_autofree char *log =
        g_strconcat(outcome->err->str, output.files ? outcome->out->str : NULL, NULL);
    output.log = log;
    if (format_read(state->format, &output, execution->readings, remarks, error))
        return true;
    return !output.files && fail_within(error, "standard output: ");
}

static bool read_patterns(const Execution *execution, HarnessOutput output, Facts *remarks,
                          GError **error)
{
    if (!benchmark_reads(output.benchmark, READS_PATTERN))
        return true;
    g_autoptr(GString) text = logs_streams(execution);
    if (execution->service_log)
        g_string_append_c(g_string_append(text, execution->service_log->str), '\n');
    FOR_EACH (const Fact, file, output.files)
        g_string_append_c(g_string_append(text, file->value), '\n');
    output.bytes = text->str;
    output.length = text->len;
    return format_read_patterns(&output, execution->readings, remarks, error);
}

static bool read_results(void *data, Execution *execution, GError **error)
{
    State *state = data;
    const Benchmark *benchmark = execution->row->benchmark;
    g_autofree char *name = results_name(execution);
    g_autoptr(Facts) files = name ? facts_new() : NULL;
    if (name && !load_results(state, execution, name, files, error))
        return false;
    HarnessOutput output = {execution->outcome.out->str,
                            execution->outcome.out->len,
                            files,
                            .start_log = execution->start_log,
                            &execution->times_start,
                            .root = execution->dir->tree,
                            .row = execution->row->name,
                            .rules = &benchmark->rules,
                            .benchmark = benchmark,
                            .side = execution->arm ? SIDE_HEAD : SIDE_BASE};
    g_autoptr(Facts) remarks = facts_new();
    if ((state->format && !read_format(state, execution, output, remarks, error)) ||
        !read_patterns(execution, output, remarks, error))
        return false;
    if (remarks->len > state->remarked[execution->arm]) {
        state->remarked[execution->arm] = remarks->len;
        report_remarks(execution, remarks);
    }
    return can_fail(benchmark, execution->readings) ||
           fail(error, "none of its measures is gated by default; name some under `gate:`");
}

const Probe probe_format = {
    .wanted = wanted,
    .state_size = sizeof(State),
    .open = open_state,
    .start = clear_results,
    .read = read_results,
    .close = close_state,
};
