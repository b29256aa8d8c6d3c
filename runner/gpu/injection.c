#include "runner/gpu/injection.h"

#include "helpers/tracer/protocol.h"
#include "runner/gpu/trace_read.h"
#include "runner/process/port.h"
#include "runner/process/process.h"
#include "util/list.h"
#include "util/own.h"

#include <dlfcn.h>

#define CUDA_VARIABLE "CUDA_INJECTION64_PATH"
#define NVTX_VARIABLE "NVTX_INJECTION64_PATH"

char *injection_find_tracer(GError **error)
{
    g_autofree char *path = process_helper_path(TRACER_FILE);
    const char *taken = g_getenv(CUDA_VARIABLE);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        fail(error,
             "no GPU tracer at %s; build noisegate where CMake finds the CUDA Toolkit with "
             "CUPTI (-DCUDAToolkit_ROOT=FOLDER), and install it whole",
             path);
    else if (taken && *taken && !g_str_has_suffix(taken, TRACER_FILE))
        fail(error,
             CUDA_VARIABLE " already names %s, and CUDA takes one tool at a time; run "
                           "noisegate outside that profiler",
             taken);
    else
        return g_steal_pointer(&path);
    return NULL;
}

Facts *injection_variables(const char *tracer, const char *folder)
{
    Facts *variables = facts_new();
    facts_set(variables, CUDA_VARIABLE, tracer);
    facts_set(variables, NVTX_VARIABLE, tracer);
    facts_set(variables, TRACER_FOLDER_VARIABLE, folder);
    return variables;
}

/* torchrun's `--standalone` has the kernel choose a port, and outranks any that the command names.
 * The address keeps it from looking up the host's name. Other programs go by MASTER_PORT. */
bool injection_add_for_copy(Facts *variables, guint processes, GError **error)
{
    guint port = port_take(error);
    facts_printf(variables, "MASTER_PORT", "%u", port);
    facts_set(variables, "PET_STANDALONE", "1");
    facts_set(variables, "PET_LOCAL_ADDR", "127.0.0.1");
    if (processes > 1)
        facts_set(variables, TRACER_JOB_VARIABLE, "1");
    return port;
}

static void *tracer_function(const char *tracer, const char *name, GError **error)
{
    void *library = dlopen(tracer, RTLD_NOW);
    void *function = library ? dlsym(library, name) : NULL;
    if (!function)
        fail(error, "the tracer does not load (%s); build noisegate on this machine", dlerror());
    return function;
}

char *injection_find_cupti(const char *tracer, GError **error)
{
    const char *(*locate)(void) = tracer_function(tracer, "noisegate_tracer_cupti", error);
    char *path = locate ? g_strdup(locate()) : NULL;
    if (locate && !path)
        fail(error,
             "only programs that bring their own, as PyTorch does, can be traced; install "
             "the toolkit's CUPTI, or set " TRACER_CUPTI_VARIABLE " to the path of libcupti.so");
    return path;
}

bool injection_try(const char *tracer, GpuLimits *limits, GError **error)
{
    guint64 (*collect)(void) = tracer_function(tracer, "noisegate_tracer_span", error);
    g_autofree char *folder = collect ? own_temporary(error) : NULL;
    if (!folder)
        return false;
    g_autoptr(Facts) variables = injection_variables(tracer, folder);
    FOR_EACH (const Fact, variable, variables)
        g_setenv(variable->name, variable->value, TRUE);
    g_autoptr(Trace) trace = NULL;
    if (gpu_measure_limits(limits, error)) {
        collect();
        trace = trace_read(folder, &(TraceRequest){0}, error);
    }
    own_remove(folder, NULL);
    return trace;
}

char *injection_range_patterns(char *const *ranges)
{
    GString *lines = g_string_new(NULL);
    FOR_EACH_TEXT (glob, ranges)
        g_string_append_printf(lines, "%s%s", lines->len ? "\n" : "", glob);
    /* To fnmatch, unlike to text_matches, these two are special. */
    g_string_replace(lines, "\\", "\\\\", 0);
    g_string_replace(lines, "[", "\\[", 0);
    return g_string_free(lines, FALSE);
}
