/* The tracer writes from inside the benchmark's process, which can damage its file. */
#include "runner/gpu/timings.h"
#include "tests/fuzz/scratch.h"

int LLVMFuzzerTestOneInput(const char *bytes, size_t length);

int LLVMFuzzerTestOneInput(const char *bytes, size_t length)
{
    g_auto(Scratch) scratch = scratch_with(bytes, length);
    TraceRequest request = {.ranges = length % 2 ? (char *[]){"*", NULL} : NULL};
    g_autoptr(GError) error = NULL;
    g_autoptr(Trace) trace = trace_read(scratch.folder, &request, &error);
    g_assert(!trace != !error);
    g_autoptr(Readings) readings = record_list_new();
    if (trace)
        timings_read(trace, &request, readings);
    return 0;
}
