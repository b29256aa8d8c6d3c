/* `output:`: both sides did the same work. Each timed run is compared with its own arm's first,
 * and then the arms' firsts with base's, so that an unsteady side is never called a changed one.
 * Warm-ups do not count: a first run may rightly say that it is filling a cache. */
#include "runner/probe.h"

#include "runner/output_files.h"
#include "runner/snapshot.h"
#include "util/list.h"

#include <math.h>

typedef struct {
    Snapshot *first;
    char *unsteady; /* how a later run differed from it */
    Deviation largest;
} Record;

typedef struct {
    GStrv streams, globs;
    OutputFiles *files; /* of the latest run */
    char *copies;       /* a folder */
    Record *records;    /* for each arm */
} State;

static bool gather(const State *state, const Execution *execution, Snapshot *output, GError **error)
{
    const Outcome *outcome = &execution->outcome;
    if (state->streams && outcome->truncated)
        return fail(error,
                    "the output is over %zu MiB: write it to a file, and name that in "
                    "`output:`",
                    CAPTURE_LIMIT >> 20);
    FOR_EACH_TEXT (name, state->streams)
        snapshot_add_stream(output, name,
                            g_str_equal(name, "stdout") ? outcome->out : outcome->err);
    g_auto(GStrv) written = output_files_written(state->files, error);
    FOR_EACH_TEXT (name, written) {
        g_autofree char *path = site_locate(execution->site, name);
        if (!snapshot_add_file(output, name, path, error))
            return false;
    }
    return written;
}

static bool record_run(State *state, const Execution *execution, GError **error)
{
    Record *record = &state->records[execution->arm];
    g_autoptr(Snapshot) output = snapshot_new();
    if (!gather(state, execution, output, error) ||
        (!record->first && !snapshot_keep(output, state->copies, error)))
        return false;
    if (!record->first)
        record->first = g_steal_pointer(&output);
    else if (!record->unsteady)
        record->unsteady =
            snapshot_difference(record->first, output, (const char *[]){"one run", "another"},
                                execution->study->benchmark->tolerance, &record->largest);
    return true;
}

static void report_invalid(const Study *study, guint arm, const char *what, const char *difference)
{
    Finding *finding = comparison_report(study->arms[arm].comparison, SEVERITY_INVALID, study->name,
                                         "%s in %s", what, difference);
    finding->about_output = true;
}

static OutputStatus compare_arms(const Study *study, guint arm, const Record *const records[2],
                                 Deviation *largest)
{
    const char *labels[] = {study->arms[0].site->name, study->arms[arm].site->name};
    FOR_EACH_SIDE (side) {
        g_autofree char *what = g_strdup_printf(
            "the output is non-deterministic: %s disagrees with itself", labels[side]);
        if (records[side]->unsteady)
            report_invalid(study, arm, what, records[side]->unsteady);
    }
    const Snapshot *base = records[SIDE_BASE]->first, *head = records[SIDE_HEAD]->first;
    if (records[SIDE_BASE]->unsteady || records[SIDE_HEAD]->unsteady)
        return OUTPUT_NONDETERMINISTIC;
    if (!base || !head)
        return OUTPUT_UNCHECKED;

    g_autofree char *difference =
        snapshot_difference(base, head, labels, study->benchmark->tolerance, largest);
    if (difference)
        report_invalid(study, arm, "the output differs, first", difference);
    else if (snapshot_empty(head))
        study_report(study, arm, SEVERITY_WARNING, "the output is empty, so it proves nothing");
    return difference ? OUTPUT_DIFFERENT : OUTPUT_IDENTICAL;
}

static void conclude(const State *state, const Study *study, guint arm)
{
    const Record *const records[] = {&state->records[0], &state->records[arm]};
    OutputCheck *check = &study->arms[arm].record->output;
    Deviation largest = {fmax(records[0]->largest.absolute, records[1]->largest.absolute),
                         fmax(records[0]->largest.relative, records[1]->largest.relative)};
    FOR_EACH_SIDE (side)
        check->hash[side] = records[side]->first ? snapshot_hash(records[side]->first) : NULL;
    check->status = compare_arms(study, arm, records, &largest);
    if (check->status == OUTPUT_IDENTICAL &&
        (largest.absolute > 0 || g_strcmp0(check->hash[SIDE_BASE], check->hash[SIDE_HEAD]) != 0))
        check->status = OUTPUT_WITHIN_TOLERANCE;
    if (check->status == OUTPUT_WITHIN_TOLERANCE || largest.absolute > 0) {
        check->absolute_error = largest.absolute;
        check->relative_error = largest.relative;
    }
}

static bool output_wanted(const Study *study)
{
    return !strv_empty(study->benchmark->output);
}

static bool output_open(void *data, const Study *study, GError **error)
{
    State *state = data;
    FOR_EACH_TEXT (entry, study->benchmark->output) {
        bool stream = g_str_equal(entry, "stdout") || g_str_equal(entry, "stderr");
        strv_add_once(stream ? &state->streams : &state->globs, entry);
    }
    state->records = g_new0(Record, study->arm_count);
    state->copies = workspace_scratch(study->arms[0].site->workspace, "output", error);
    return state->copies;
}

static bool output_start(void *data, Execution *execution, GError **error G_GNUC_UNUSED)
{
    State *state = data;
    g_clear_pointer(&state->files, output_files_free);
    state->files = output_files_watch(execution->site->tree, state->globs);
    return true;
}

static bool output_read(void *data, Execution *execution, GError **error)
{
    State *state = data;
    bool recorded = execution->warm_up || record_run(state, execution, error);
    output_files_tidy(state->files);
    return recorded;
}

static void output_close(void *data, const Study *study)
{
    State *state = data;
    for (guint arm = 1; arm < study->arm_count; arm++)
        conclude(state, study, arm);
    for (guint arm = 0; arm < study->arm_count; arm++) {
        g_clear_pointer(&state->records[arm].first, g_ptr_array_unref);
        g_free(state->records[arm].unsteady);
    }
    g_clear_pointer(&state->files, output_files_free);
    g_strfreev(state->streams);
    g_strfreev(state->globs);
    g_free(state->records);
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
