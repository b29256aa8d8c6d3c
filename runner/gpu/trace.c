#include "runner/gpu/trace.h"

Trace *trace_new(void)
{
    Trace *trace = g_new(Trace, 1);
    *trace =
        (Trace){g_array_new(FALSE, FALSE, sizeof(Work)), g_array_new(FALSE, FALSE, sizeof(Pass)),
                g_array_new(FALSE, FALSE, sizeof(Interval)), g_ptr_array_new_with_free_func(g_free),
                facts_new()};
    return trace;
}

void trace_free(Trace *trace)
{
    g_array_unref(trace->work);
    g_array_unref(trace->passes);
    g_array_unref(trace->pauses);
    g_ptr_array_unref(trace->shapes);
    g_ptr_array_unref(trace->devices);
    g_free(trace);
}
