#include "runner/gpu/trace.h"

#include "gate/verdict/statistics.h"
#include "util/list.h"
#include "util/text.h"

int interval_compare(const void *left, const void *right)
{
    const Interval *a = left, *b = right;
    return ORDER(a->start, b->start);
}

TimedCase *timed_case_new(const char *name)
{
    TimedCase timed = {name, .gpu = g_array_new(FALSE, FALSE, sizeof(double)),
                       g_array_new(FALSE, FALSE, sizeof(double)),
                       g_array_new(FALSE, FALSE, sizeof(Work))};
    return g_memdup2(&timed, sizeof timed);
}

static double typical(const GArray *nanoseconds)
{
    return values_middle_mean((double *)nanoseconds->data, nanoseconds->len);
}

double timed_case_host_time(const TimedCase *timed)
{
    return typical(timed->host);
}

double timed_case_time(const TimedCase *timed)
{
    double gpu = typical(timed->gpu);
    return gpu ? gpu : typical(timed->host);
}

void timed_case_free(void *data)
{
    TimedCase *timed = data;
    g_strfreev(timed->files);
    g_array_unref(timed->gpu);
    g_array_unref(timed->host);
    g_array_unref(timed->work);
    g_free(timed);
}

Trace *trace_new(void)
{
    Trace *trace = g_new(Trace, 1);
    *trace = (Trace){g_array_new(FALSE, FALSE, sizeof(Work)),
                     g_array_new(FALSE, FALSE, sizeof(Pass)),
                     g_array_new(FALSE, FALSE, sizeof(Interval)),
                     g_ptr_array_new_with_free_func(g_free),
                     g_ptr_array_new_with_free_func(timed_case_free),
                     g_array_new(FALSE, FALSE, sizeof(gint)),
                     .devices = facts_new()};
    return trace;
}

void trace_free(Trace *trace)
{
    g_array_unref(trace->work);
    g_array_unref(trace->passes);
    g_array_unref(trace->pauses);
    g_ptr_array_unref(trace->shapes);
    g_ptr_array_unref(trace->cases);
    g_array_unref(trace->ranks);
    g_strfreev(trace->notes);
    g_ptr_array_unref(trace->devices);
    g_free(trace);
}

bool shape_may_flush(const char *name)
{
    static char *const patterns[] = {"*fillfunctor*",   "[memset]",       "*flush*l2*",
                                     "*l2*flush*",      "*clear*l2*",     "*l2*clear*",
                                     "*::block_stream", "*::spin_kernel", NULL};
    g_autofree char *lowered = g_ascii_strdown(name, -1);
    return text_matches(patterns, lowered);
}
