#include "runner/gpu/trace_read.h"

#include "runner/gpu/ranks.h"
#include "runner/gpu/recording.h"
#include "util/file.h"
#include "util/list.h"
#include "util/text.h"

#include <math.h>

/* Of the ranges that an error offers in place of one that was not found. */
#define NAMES_OFFERED 8

typedef struct {
    Trace *trace;
    const TraceRequest *request;
    GStrv range_names;
} Gathering;

static bool outside(Interval time, Interval window)
{
    return window.end && (time.start < window.start || time.start > window.end);
}

static int compare_times(const void *left, const void *right)
{
    const Allocation *a = left, *b = right;
    return ORDER(a->time, b->time);
}

static double peak_memory(GArray *allocations)
{
    double held = 0, peak = 0;
    g_array_sort(allocations, compare_times);
    FOR_EACH_VALUE (const Allocation, allocation, allocations) {
        held += allocation->bytes;
        peak = MAX(peak, held);
    }
    return peak;
}

static bool add_process(const char *path, const char *relative, const struct stat *status,
                        void *data, GError **error)
{
    (void)relative, (void)status;
    Gathering *gathering = data;
    const TraceRequest *request = gathering->request;
    g_auto(Recording) recording = {0};
    if (!recording_read(&recording, path, gathering->trace, error))
        return false;

    g_array_sort(recording.work, interval_compare);
    recording.process = (guint16)gathering->trace->ranks->len;
    FOR_EACH_VALUE (Work, work, recording.work) {
        work->left_out = outside(work->time, request->window);
        work->process = recording.process;
    }
    if (recording.work->len)
        g_array_append_val(gathering->trace->ranks, recording.rank);
    recording_leave_out_tuning(&recording);
    recording_attribute(&recording, request->ranges, gathering->trace->passes);

    gathering->trace->memory = fmax(gathering->trace->memory, peak_memory(recording.allocations));
    gathering->trace->workers += recording.work->len > 0;
    FOR_EACH_VALUE (const Work, work, recording.work) {
        double seconds = (double)(work->time.end - work->time.start) / 1e9;
        gathering->trace->occupied += seconds;
        gathering->trace->computing += shape_is_kernel(work->shape) ? seconds : 0;
        if (!work->left_out)
            g_array_append_vals(gathering->trace->work, work, 1);
    }
    FOR_EACH_VALUE (const Range, range, recording.ranges) {
        if (!gathering->range_names || g_strv_length(gathering->range_names) < NAMES_OFFERED)
            strv_add_once(&gathering->range_names, range->name);
    }
    return true;
}

static bool has_pass(const Trace *trace, const char *glob)
{
    FOR_EACH_VALUE (const Pass, pass, trace->passes) {
        if (text_matches((char *[]){(char *)glob, NULL}, pass->name))
            return true;
    }
    return false;
}

static bool check_found(const Gathering *gathering, GError **error)
{
    const Trace *trace = gathering->trace;
    if (!trace->processes)
        return fail(
            error,
            "no GPU records: no process started CUDA with the tracer. Check that the command uses "
            "the GPU, that CUDA_VISIBLE_DEVICES leaves it one, and that no wrapper (Nsight, `env "
            "-i`, sudo, a container) replaces CUDA_INJECTION64_PATH; or drop `gpu: true`");
    if (!trace->workers)
        return fail(error, "no GPU records: CUDA was started, but nothing was launched; check that "
                           "the command uses the GPU, or drop `gpu: true`");
    g_autofree char *seen = strv_summary(gathering->range_names, NAMES_OFFERED);
    FOR_EACH_TEXT (glob, gathering->request->ranges) {
        if (!has_pass(trace, glob))
            return fail(error, "no GPU work was launched in an NVTX range named `%s`; %s%s", glob,
                        gathering->range_names ? "the program's ranges include "
                                               : "the program opens no range",
                        gathering->range_names ? seen : "");
    }
    return trace->work->len ||
           fail(error, "no GPU work started while the client ran; have it wait for its answer");
}

static void keep_what_was_used(Trace *trace, Interval window)
{
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    FOR_EACH_VALUE (const Work, work, trace->work)
        g_hash_table_add(used, (char *)work->device);
    for (guint i = trace->devices->len; i-- > 0;) {
        const Fact *device = list_at(trace->devices, i);
        if (!g_hash_table_contains(used, g_intern_string(device->name)))
            g_ptr_array_remove_index(trace->devices, i);
    }
    for (guint i = trace->pauses->len; i-- > 0;) {
        if (outside(g_array_index(trace->pauses, Interval, i), window))
            g_array_remove_index_fast(trace->pauses, i);
    }
}

Trace *trace_read(const char *folder, const TraceRequest *request, GError **error)
{
    g_autoptr(Trace) trace = trace_new();
    Gathering gathering = {trace, request};
    bool read = file_walk(folder, add_process, &gathering, error) && check_found(&gathering, error);
    g_strfreev(gathering.range_names);
    if (!read)
        return NULL;
    ranks_find(trace);
    keep_what_was_used(trace, request->window);
    g_array_sort(trace->work, interval_compare);
    if (request->held)
        g_array_append_vals(trace->pauses, request->held->data, request->held->len);
    g_array_sort(trace->passes, interval_compare);
    g_array_sort(trace->pauses, interval_compare);
    return g_steal_pointer(&trace);
}
