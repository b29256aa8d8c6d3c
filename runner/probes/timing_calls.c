/* Has helpers/python/cases take over a harness's timing calls, and tells it which cases are open.
 * A row whose warm-ups made no such call runs without it from then on. */
#include "gate/kernels/match.h"
#include "helpers/tracer/protocol.h"
#include "runner/measure/probe.h"
#include "util/list.h"
#include "util/own.h"

typedef struct {
    bool has_cases;
    GHashTable **names; /* by arm: those of its latest warm-up */
    guint arms;
    char *base_times; /* see TRACER_BASE_SUFFIX */
} State;

static bool wanted(const BenchmarkRow *row)
{
    return benchmark_has_cases(row->benchmark);
}

static bool open_row(void *data, const BenchmarkRow *row, GError **error G_GNUC_UNUSED)
{
    *(State *)data = (State){false, g_new0(GHashTable *, row->arm_count), row->arm_count};
    return true;
}

static bool start(void *data, Execution *execution, GError **error)
{
    const State *state = data;
    if (!execution->warm_up && state->names[execution->arm] && !state->has_cases)
        return true;
    g_autofree char *hook = process_helper_path("cases/sitecustomize.py");
    g_autofree char *folder = g_path_get_dirname(hook);
    g_autofree char *list = g_build_filename(execution->scratch, "open-cases", NULL);
    execution_add_python_path(execution, folder);
    execution_setenv(execution, TRACER_HOOK_VARIABLE, hook);
    execution_setenv(execution, TRACER_CASES_VARIABLE, list);
    g_autofree char *lines =
        execution->open_cases ? g_strjoinv("\n", (GStrv)execution->open_cases) : NULL;
    g_autofree char *aims = g_strconcat(list, TRACER_BASE_SUFFIX, NULL);
    const char *times = execution->warm_up && execution->arm ? state->base_times : NULL;
    return (!lines || own_write(list, lines, strlen(lines), error)) &&
           (!times || own_write(aims, times, strlen(times), error));
}

/* Such a format's rows name the cases, and pass on the times that our calls returned. Those are not
 * the times of the harness's own timer, which the history may have. */
static void defer_to_format(const Execution *execution)
{
    bool names = g_strcmp0(execution->row->benchmark->format, "flashinfer") == 0;
    FOR_EACH (Reading, reading, execution->readings) {
        bool ours = g_strcmp0(reading->timer, TIMER_CASE) == 0 ||
                    g_str_equal(reading->measure, MEASURE_HOST);
        if (ours && names) {
            reading->role = ROLE_SHOWN;
            reading->optional = true;
        } else if (!ours && reading->source == SOURCE_HARNESS) {
            g_free(reading->timer);
            reading->timer = g_strdup("cupti by call");
        }
    }
}

static char *list_times(const Readings *readings)
{
    GString *lines = g_string_new(NULL);
    FOR_EACH (const Reading, reading, readings) {
        if (g_strcmp0(reading->timer, TIMER_CASE) == 0 && !reading->part)
            g_string_append_printf(lines, "%.0f %s\n", reading->value * 1e9, reading->case_name);
    }
    return g_string_free(lines, FALSE);
}

/* A script may go on after a case has run out of memory beside its copies. */
static bool check_cases(void *data, Execution *execution, GError **error)
{
    State *state = data;
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    FOR_EACH (const Reading, reading, execution->readings) {
        if (g_strcmp0(reading->timer, TIMER_CASE) == 0)
            g_hash_table_add(names, (char *)g_intern_string(reading->case_name));
    }
    if (execution->has_cases && benchmark_passes_times_on(execution->row->benchmark))
        defer_to_format(execution);
    GHashTable **expected = &state->names[execution->arm];
    if (execution->warm_up) {
        state->has_cases |= execution->has_cases;
        if (execution->arm == 0) {
            g_free(state->base_times);
            state->base_times = list_times(execution->readings);
        }
        g_clear_pointer(expected, g_hash_table_unref);
        *expected = g_steal_pointer(&names);
        return true;
    }
    g_autoptr(GList) all = *expected ? g_hash_table_get_keys(*expected) : NULL;
    for (const GList *each = all; each; each = each->next) {
        bool open = !execution->open_cases || strv_has(execution->open_cases, each->data);
        if (open && !g_hash_table_contains(names, each->data))
            return fail(error, "it left out the case %s, which its warm-up had",
                        (char *)each->data);
    }
    return true;
}

static void close_row(void *data, const BenchmarkRow *row G_GNUC_UNUSED)
{
    State *state = data;
    for (guint arm = 0; arm < state->arms; arm++)
        g_clear_pointer(&state->names[arm], g_hash_table_unref);
    g_free(state->names);
    g_free(state->base_times);
}

const Probe probe_timing_calls = {
    .wanted = wanted,
    .rehearses = true,
    .state_size = sizeof(State),
    .open = open_row,
    .start = start,
    .read = check_cases,
    .close = close_row,
};
