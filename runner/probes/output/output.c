/* `output:`: both sides did the same work. Each timed run is compared with its own arm's first,
 * and then the arms' firsts with base's, so that an unsteady side is never called a changed one.
 * Warm-ups do not count: a first run may rightly say that it is filling a cache. */
#include "runner/measure/probe.h"

#include "runner/probes/output/capture.h"
#include "runner/probes/output/written_files.h"
#include "util/list.h"
#include "util/own.h"

#include <math.h>

typedef struct {
    Capture *first;
    char *unsteady; /* how a later run differed from it */
    Deviation largest;
} Record;

typedef struct {
    GStrv streams, globs;
    WrittenFiles *files; /* of the latest run */
    char *copies;        /* a folder */
    Record *records;     /* for each arm */
} State;

static bool gather(const State *state, const Execution *execution, Capture *output, GError **error)
{
    const Outcome *outcome = &execution->outcome;
    FOR_EACH_TEXT (name, state->streams)
        capture_add_stream(output, name, g_str_equal(name, "stdout") ? outcome->out : outcome->err);
    g_auto(GStrv) written = written_files_list(state->files, error);
    FOR_EACH_TEXT (name, written) {
        g_autofree char *path = side_dir_locate(execution->dir, name);
        if (!capture_add_file(output, name, path, error))
            return false;
    }
    return written;
}

static bool record_run(State *state, const Execution *execution, GError **error)
{
    Record *record = &state->records[execution->arm];
    g_autoptr(Capture) output = capture_new();
    if (!gather(state, execution, output, error) ||
        (!record->first && !capture_keep(output, state->copies, error)))
        return false;
    if (!record->first)
        record->first = g_steal_pointer(&output);
    else if (!record->unsteady)
        record->unsteady =
            capture_difference(record->first, output, (const char *[]){"one run", "another"},
                               execution->row->benchmark->tolerance, &record->largest);
    return true;
}

static void report_invalid(const BenchmarkRow *row, guint arm, const char *what,
                           const char *difference)
{
    Finding *finding = comparison_report(row->arms[arm].comparison, SEVERITY_INVALID, row->name,
                                         "%s in %s", what, difference);
    finding->about_output = true;
}

static OutputStatus compare_arms(const BenchmarkRow *row, guint arm, const Record *const records[2],
                                 Deviation *largest)
{
    const char *labels[] = {row->arms[0].dir->name, row->arms[arm].dir->name};
    FOR_EACH_SIDE (side) {
        g_autofree char *what = g_strdup_printf(
            "the output is non-deterministic: %s disagrees with itself", labels[side]);
        if (records[side]->unsteady)
            report_invalid(row, arm, what, records[side]->unsteady);
    }
    const Capture *base = records[SIDE_BASE]->first, *head = records[SIDE_HEAD]->first;
    if (records[SIDE_BASE]->unsteady || records[SIDE_HEAD]->unsteady)
        return OUTPUT_NONDETERMINISTIC;
    if (!base || !head)
        return OUTPUT_UNCHECKED;

    g_autofree char *difference =
        capture_difference(base, head, labels, row->benchmark->tolerance, largest);
    if (difference)
        report_invalid(row, arm, "the output differs, first", difference);
    else if (capture_empty(head))
        row_report(row, arm, SEVERITY_WARNING, "the output is empty, so it proves nothing");
    return difference ? OUTPUT_DIFFERENT : OUTPUT_IDENTICAL;
}

static void conclude(const State *state, const BenchmarkRow *row, guint arm)
{
    const Record *const records[] = {&state->records[0], &state->records[arm]};
    OutputCheck *check = &row->arms[arm].record->output;
    Deviation largest = {fmax(records[0]->largest.absolute, records[1]->largest.absolute),
                         fmax(records[0]->largest.relative, records[1]->largest.relative)};
    FOR_EACH_SIDE (side)
        check->hash[side] = records[side]->first ? capture_hash(records[side]->first) : NULL;
    check->status = compare_arms(row, arm, records, &largest);
    if (check->status == OUTPUT_IDENTICAL &&
        (largest.absolute > 0 || g_strcmp0(check->hash[SIDE_BASE], check->hash[SIDE_HEAD]) != 0))
        check->status = OUTPUT_WITHIN_TOLERANCE;
    if (check->status == OUTPUT_WITHIN_TOLERANCE || largest.absolute > 0) {
        check->absolute_error = largest.absolute;
        check->relative_error = largest.relative;
    }
}

static bool output_wanted(const BenchmarkRow *row)
{
    return !strv_empty(row->benchmark->output);
}

static bool output_open(void *data, const BenchmarkRow *row, GError **error)
{
    State *state = data;
    FOR_EACH_TEXT (entry, row->benchmark->output) {
        bool stream = g_str_equal(entry, "stdout") || g_str_equal(entry, "stderr");
        strv_add_once(stream ? &state->streams : &state->globs, entry);
    }
    state->records = g_new0(Record, row->arm_count);
    g_autofree char *name = g_strdup_printf("output-%p", data);
    state->copies = workspace_scratch(row->arms[0].dir->workspace, name, error);
    return state->copies;
}

static bool output_start(void *data, Execution *execution, GError **error)
{
    State *state = data;
    g_clear_pointer(&state->files, written_files_free);
    state->files = written_files_watch(execution->dir->tree, state->globs, error);
    return state->files;
}

static bool output_read(void *data, Execution *execution, GError **error)
{
    State *state = data;
    bool recorded = execution->warm_up || record_run(state, execution, error);
    written_files_tidy(state->files);
    return recorded;
}

static void output_close(void *data, const BenchmarkRow *row)
{
    State *state = data;
    for (guint arm = 1; arm < row->arm_count; arm++)
        conclude(state, row, arm);
    for (guint arm = 0; arm < row->arm_count; arm++) {
        g_clear_pointer(&state->records[arm].first, g_ptr_array_unref);
        g_free(state->records[arm].unsteady);
    }
    g_clear_pointer(&state->files, written_files_free);
    g_strfreev(state->streams);
    g_strfreev(state->globs);
    g_free(state->records);
    if (state->copies)
        own_remove(state->copies, NULL);
    g_free(state->copies);
}

const Probe probe_output = {
    .wanted = output_wanted,
    .state_size = sizeof(State),
    .open = output_open,
    .start = output_start,
    .read = output_read,
    .close = output_close,
};
