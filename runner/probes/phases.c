/* Reads the durations that a program prints. It starts after a service has warmed up and stops
 * before that does, so that log files count only for the client's run. */
#include "runner/formats/phases.h"
#include "runner/probes/logs.h"
#include "util/list.h"

/* Of one execution. */
typedef struct {
    GHashTable *watches;
    GHashTable *gained; /* GString by glob: what each log file gained in it */
    GError *failure;    /* from reading those files */
} Logs;

typedef struct {
    guint *matches;   /* for each arm and pattern, the timed processes in which it matched */
    guint *processes; /* for each arm, the timed ones */
    gint64 unread[SIDE_COUNT]; /* in the last warm-up: lines with a number, less the matches */
    bool heard;                /* some pattern has matched, if only in a warm-up */
    GHashTable *reported;      /* disagreements are reported once for each arm and phase */
} State;

static bool wanted(const BenchmarkRow *row)
{
    return row->benchmark->phases->len > 0;
}

/* Variants are different programs, each with its own phases. Only between two commits is a missing
 * phase suspicious. */
static bool compares_commits(const BenchmarkRow *row)
{
    return row->arms[1].comparison->sides[SIDE_BASE].commit;
}

static guint *matches_of(const State *state, const BenchmarkRow *row, guint arm, guint pattern)
{
    return &state->matches[arm * row->benchmark->phases->len + pattern];
}

static void string_free(void *string)
{
    g_string_free(string, TRUE);
}

static bool prepare(void *data, const BenchmarkRow *row, GError **error G_GNUC_UNUSED)
{
    State *state = data;
    state->matches = g_new0(guint, row->arm_count * row->benchmark->phases->len);
    state->processes = g_new0(guint, row->arm_count);
    state->reported = table_by_text(NULL);
    return true;
}

static void logs_free(void *data)
{
    Logs *logs = data;
    g_hash_table_unref(logs->watches);
    g_hash_table_unref(logs->gained);
    g_clear_error(&logs->failure);
    g_free(logs);
}

static Logs *logs_of(const Execution *execution)
{
    return g_datalist_get_data((GData **)&execution->kept, "phases");
}

static bool watch_logs(void *state G_GNUC_UNUSED, Execution *execution,
                       GError **error G_GNUC_UNUSED)
{
    Logs logs = {logs_watch_phases(execution),
                 g_hash_table_new_full(g_str_hash, g_str_equal, NULL, string_free)};
    g_datalist_set_data_full(&execution->kept, "phases", g_memdup2(&logs, sizeof logs), logs_free);
    return true;
}

static void collect_logs(void *state G_GNUC_UNUSED, Execution *execution)
{
    Logs *logs = logs_of(execution);
    if (execution->row->benchmark->service.start)
        logs_await_quiet(execution);
    FOR_EACH_ENTRY (glob, watch, logs->watches) {
        GString *text = g_string_new(NULL);
        g_hash_table_insert(logs->gained, glob, text);
        if (!log_watch_read(watch, text, &logs->failure))
            return;
    }
}

static guint lines_with_numbers(const char *text)
{
    guint count = 0;
    for (; (text = strpbrk(text, G_CSET_DIGITS)); text += strcspn(text, "\n"))
        count++;
    return count;
}

/* Counts the lines that have a number but that no pattern read. */
static void count_unread(State *state, const Execution *execution, const GString *streams,
                         const Breakdown *breakdown)
{
    gint64 lines = lines_with_numbers(streams->str);
    FOR_EACH_ENTRY (glob, log, logs_of(execution)->gained)
        lines += lines_with_numbers(((GString *)log)->str);
    state->unread[execution->arm] = lines - breakdown_matches(breakdown);
}

static bool scan(State *state, const Execution *execution, Breakdown *breakdown, GError **error)
{
    g_autoptr(GString) streams = logs_streams(execution);
    if (execution->service_log)
        g_string_append(streams, execution->service_log->str);
    const GPtrArray *phases = execution->row->benchmark->phases;
    for (guint i = 0; i < phases->len; i++) {
        const Phase *phase = phases->pdata[i];
        const GString *log =
            phase->log ? g_hash_table_lookup(logs_of(execution)->gained, phase->log) : streams;
        if (!breakdown_scan(breakdown, phase, log->str, error))
            return false;
    }
    for (guint i = 0; i < phases->len; i++) {
        bool matched = breakdown_has(breakdown, phases->pdata[i]);
        state->heard |= matched;
        *matches_of(state, execution->row, execution->arm, i) += matched && !execution->warm_up;
    }
    if (execution->warm_up && compares_commits(execution->row))
        count_unread(state, execution, streams, breakdown);
    state->processes[execution->arm] += !execution->warm_up;
    return true;
}

static void report_disagreements(State *state, const Execution *execution,
                                 const Breakdown *breakdown)
{
    g_autoptr(Facts) disagreements = breakdown_cross_check(breakdown);
    FOR_EACH (const Fact, found, disagreements) {
        if (g_hash_table_add(state->reported,
                             g_strdup_printf("%u %s", execution->arm, found->name)))
            row_report(execution->row, execution->arm, SEVERITY_WARNING, "on %s, %s",
                       execution->dir->name, found->value);
    }
}

static bool ever_matched(const State *state, const BenchmarkRow *row, guint pattern)
{
    for (guint arm = 0; arm < row->arm_count; arm++) {
        if (*matches_of(state, row, arm, pattern) > 0)
            return true;
    }
    return false;
}

static bool any_matched(const State *state, const BenchmarkRow *row)
{
    for (guint pattern = 0; pattern < row->benchmark->phases->len; pattern++) {
        if (ever_matched(state, row, pattern))
            return true;
    }
    return false;
}

static bool read_phases(void *data, Execution *execution, GError **error)
{
    State *state = data;
    g_autoptr(Breakdown) breakdown = breakdown_new();
    if (logs_of(execution)->failure)
        return fail(error, "%s", logs_of(execution)->failure->message);
    if (!scan(state, execution, breakdown, error))
        return false;
    if (execution->warm_up)
        return true;

    const Phase *first = execution->row->benchmark->phases->pdata[0];
    if (!state->heard)
        return fail(error,
                    "neither `%s` nor any other phase's pattern matches what this run logged; "
                    "try them with `noisegate parse --benchmark %s LOG`",
                    first->name, execution->row->benchmark->name);
    breakdown_add_readings(breakdown, execution->outcome.wall, execution->readings);

    /* A short phase may be left out of a log. But if head prints a line that base does not and that
     * no pattern reads, a phase that is gone has more likely been reworded, and must not pass. */
    bool reworded = state->unread[SIDE_HEAD] > state->unread[SIDE_BASE];
    FOR_EACH (Reading, reading, execution->readings) {
        if (reading->source == SOURCE_PHASE && reading->role == ROLE_TOTAL && reworded)
            reading->optional = false;
        reading->optional |= reading->source == SOURCE_PHASE && !compares_commits(execution->row);
    }
    report_disagreements(state, execution, breakdown);
    return true;
}

/* Reports a pattern that matched in no timed run of this arm. */
static void report_silence(const State *state, const BenchmarkRow *row, guint arm, guint pattern)
{
    const Phase *phase = row->benchmark->phases->pdata[pattern];
    guint base = *matches_of(state, row, 0, pattern);
    if (phase->successor || state->processes[arm] < 2 || *matches_of(state, row, arm, pattern) > 0)
        return;
    if (!ever_matched(state, row, pattern))
        row_report(
            row, arm, any_matched(state, row) ? SEVERITY_WARNING : SEVERITY_ERROR,
            "the pattern of `%s` never matched in a timed run, so that phase was not measured",
            phase->name);
    else if (base == state->processes[0] && phase_reads_table(phase) && compares_commits(row))
        row_report(row, arm, SEVERITY_INVALID, "the table `%s` has vanished from the log of %s",
                   phase->name, row->arms[arm].dir->name);
}

static void conclude(void *data, const BenchmarkRow *row)
{
    State *state = data;
    for (guint arm = 1; arm < row->arm_count; arm++) {
        for (guint pattern = 0; pattern < row->benchmark->phases->len; pattern++)
            report_silence(state, row, arm, pattern);
    }
    g_hash_table_unref(state->reported);
    g_free(state->matches);
    g_free(state->processes);
}

const Probe probe_phases = {
    .wanted = wanted,
    .state_size = sizeof(State),
    .open = prepare,
    .start = watch_logs,
    .stop = collect_logs,
    .read = read_phases,
    .close = conclude,
};
