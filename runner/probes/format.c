/* Reads what a harness reports, and what `metrics:` names. A results file that an earlier run left,
 * or that is committed, is never taken for this run's. In our own folders it is removed before each
 * process. Elsewhere it may be the user's, so it stays, and only what the process writes to it is
 * read. */
#include "runner/formats/formats.h"
#include "runner/probes/logs.h"
#include "runner/process/environment.h"
#include "util/list.h"
#include "util/own.h"

#define MOST_OMISSIONS_NAMED 3

typedef struct {
    const Format *format;
    LogMark before; /* the results file, when the last process started */
} State;

static bool wanted(const BenchmarkRow *row)
{
    return benchmark_reports(row->benchmark);
}

static bool find_format(void *data, const BenchmarkRow *row, GError **error)
{
    State *state = data;
    return !row->benchmark->format || (state->format = format_find(row->benchmark->format, error));
}

/* NULL for standard output. The name may use the matrix's variables, as the command does. */
static char *results_path(const Execution *execution)
{
    const char *results = benchmark_results_file(execution->row->benchmark);
    if (!results)
        return NULL;
    g_autofree char *expanded = environment_expand_text(execution->env, results);
    return side_dir_locate(execution->dir, expanded);
}

/* A harness that takes turns waits between cases. That is harmless to the cases' own times, but
 * would count in `metrics` or `phases`, which may time the whole process. And two processes that
 * run together must not write to one file, so the results have to be inside the side dir. */
static bool can_take_turns(const State *state, const Execution *execution, const char *results)
{
    const Benchmark *benchmark = execution->row->benchmark;
    return format_takes_turns(state->format) && !benchmark->metrics->len &&
           !benchmark->phases->len && path_below(execution->dir->folder, results);
}

static bool clear_results(void *data, Execution *execution, GError **error)
{
    State *state = data;
    g_autofree char *path = results_path(execution);
    if (!path)
        return true;
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return fail(error, "`results: %s` is not a regular file", path);
    g_autofree char *real = path_resolve_folders(path);
    if (own_reaches(real) && !own_remove(real, error))
        return false;
    execution->asks = execution->asks || can_take_turns(state, execution, real);
    state->before = log_mark(path);
    if (state->before.changed)
        file_await_tick();
    return true;
}

static GString *load_results(const State *state, const Execution *execution, const char *path,
                             GError **error)
{
    const Outcome *outcome = &execution->outcome;
    if (!path)
        return g_string_new_len(outcome->out->str, (gssize)outcome->out->len);
    gint64 changed = log_mark(path).changed;
    if (!changed || changed == state->before.changed) {
        fail(error, "it did not write %s, which `results:` names",
             execution->row->benchmark->results);
        return NULL;
    }
    return log_gained(path, &state->before, error);
}

static void report_omissions(const Execution *execution, GPtrArray *omissions)
{
    if (omissions->len == 0)
        return;
    g_ptr_array_add(omissions, NULL);
    g_autofree char *summary = strv_summary((GStrv)omissions->pdata, MOST_OMISSIONS_NAMED);
    row_report(execution->row, execution->arm, SEVERITY_WARNING, "not measured on %s: %s",
               execution->dir->name, summary);
}

static bool can_fail(const Benchmark *benchmark, const Readings *readings)
{
    FOR_EACH (const Reading, reading, readings) {
        if (reading->role == ROLE_GATED)
            return true;
    }
    return benchmark->rules.gate || benchmark->rules.limits[SIDE_HEAD] ||
           benchmark->phases->len > 0 || benchmark->metrics->len > 0;
}

static bool read_format(const State *state, const Execution *execution, HarnessOutput output,
                        bool from_file, GError **error)
{
    const Outcome *outcome = &execution->outcome;
    g_autofree char *log =
        g_strconcat(outcome->err->str, from_file ? outcome->out->str : NULL, NULL);
    g_autoptr(GPtrArray) omissions = g_ptr_array_new_with_free_func(g_free);
    output.log = log;
    if (!format_read(state->format, &output, execution->readings, omissions, error))
        return fail_within(error,
                           "%s: ", from_file ? output.benchmark->results : "standard output");
    if (execution->warm_up)
        report_omissions(execution, omissions);
    return true;
}

static bool read_patterns(const Execution *execution, HarnessOutput output, bool from_file,
                          GError **error)
{
    if (!benchmark_reads(output.benchmark, READS_PATTERN))
        return true;
    g_autoptr(GString) text = logs_streams(execution);
    if (execution->service_log)
        g_string_append_c(g_string_append(text, execution->service_log->str), '\n');
    if (from_file)
        g_string_append_len(text, output.bytes, (gssize)output.length);
    output.bytes = text->str;
    output.length = text->len;
    return format_read_patterns(&output, execution->readings, error);
}

static bool read_results(void *data, Execution *execution, GError **error)
{
    const State *state = data;
    const Benchmark *benchmark = execution->row->benchmark;
    g_autofree char *path = results_path(execution);
    g_autoptr(GString) bytes = load_results(state, execution, path, error);
    if (!bytes)
        return false;
    HarnessOutput output = {bytes->str,
                            bytes->len,
                            .root = execution->dir->tree,
                            .row = execution->row->name,
                            .rules = &benchmark->rules,
                            .benchmark = benchmark,
                            .side = execution->arm ? SIDE_HEAD : SIDE_BASE};
    if ((state->format && !read_format(state, execution, output, path, error)) ||
        !read_patterns(execution, output, path, error))
        return false;
    return can_fail(benchmark, execution->readings) ||
           fail(error, "none of its measures is gated by default; name some under `gate:`");
}

const Probe probe_format = {
    .wanted = wanted,
    .state_size = sizeof(State),
    .open = find_format,
    .start = clear_results,
    .read = read_results,
};
