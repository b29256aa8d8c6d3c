/* Reads what a harness reports. A results file is removed before each process, so that one left by
 * an earlier run, or committed, is never taken for this one's. */
#include "runner/formats/formats.h"
#include "runner/logs.h"
#include "util/list.h"

#include <unistd.h>

#define MOST_OMISSIONS_NAMED 3

typedef struct {
    const Format *format;
} State;

static bool wanted(const Study *study)
{
    return study->benchmark->format;
}

static bool find_format(void *data, const Study *study, GError **error)
{
    State *state = data;
    state->format = format_find(study->benchmark->format, error);
    return state->format;
}

/* NULL for standard output. The name may use the matrix's variables, as the command does. */
static char *results_path(const Execution *execution)
{
    const char *results = execution->study->benchmark->results;
    if (!results || g_str_equal(results, "-") || g_str_equal(results, "stdout"))
        return NULL;
    g_autofree char *expanded = logs_expand(execution, results);
    return site_locate(execution->site, expanded);
}

static bool remove_results(void *data G_GNUC_UNUSED, Execution *execution, GError **error)
{
    g_autofree char *path = results_path(execution);
    struct stat status;
    if (!path || stat(path, &status) != 0)
        return true;
    if (!S_ISREG(status.st_mode))
        return fail(error, "`results: %s` is not a regular file", path);
    return unlink(path) == 0 || fail_errno(error, "cannot remove the earlier results in %s", path);
}

static GString *load_results(const Execution *execution, const char *path, GError **error)
{
    const Outcome *outcome = &execution->outcome;
    if (!path && outcome->truncated)
        fail(error, "it printed more than the limit of %zu MiB", CAPTURE_LIMIT / MEBIBYTE);
    else if (!path)
        return g_string_new_len(outcome->out->str, (gssize)outcome->out->len);
    else if (access(path, F_OK) != 0)
        fail(error, "it did not write %s, which `results:` names",
             execution->study->benchmark->results);
    else
        return file_read(path, OUTPUT_LIMIT, error);
    return NULL;
}

static void report_omissions(const Execution *execution, GPtrArray *omissions)
{
    if (omissions->len == 0)
        return;
    g_ptr_array_add(omissions, NULL);
    g_autofree char *summary = strv_summary((GStrv)omissions->pdata, MOST_OMISSIONS_NAMED);
    study_report(execution->study, execution->arm, SEVERITY_WARNING, "not measured on %s: %s",
                 execution->site->name, summary);
}

static bool read_results(void *data, Execution *execution, GError **error)
{
    const State *state = data;
    const Benchmark *benchmark = execution->study->benchmark;
    g_autofree char *path = results_path(execution);
    g_autoptr(GString) bytes = load_results(execution, path, error);
    if (!bytes)
        return false;

    const Outcome *outcome = &execution->outcome;
    g_autofree char *log = g_strconcat(outcome->err->str, path ? outcome->out->str : NULL, NULL);
    HarnessOutput output = {
        bytes->str,       bytes->len, log, execution->site->tree, execution->study->name,
        &benchmark->rules};
    g_autoptr(GPtrArray) omissions = g_ptr_array_new_with_free_func(g_free);
    if (!format_read(state->format, &output, execution->readings, omissions, error))
        return fail_within(error, "%s: ", path ? benchmark->results : "standard output");
    if (execution->warm_up)
        report_omissions(execution, omissions);
    return true;
}

const Probe probe_format = {
    .wanted = wanted,
    .state_size = sizeof(State),
    .open = find_format,
    .start = remove_results,
    .read = read_results,
};
