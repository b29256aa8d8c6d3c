/* Settings that suit a GPU framework to a gate, unless the user has their own. */
#include "runner/measure/probe.h"

static bool wanted(const BenchmarkRow *row)
{
    return row->benchmark->gpu;
}

static void suggest(Execution *execution, const char *name, const char *value)
{
    if (!g_environ_getenv(execution->env, name))
        execution_setenv(execution, name, value);
}

/* Left alone, Triton and JAX tune again in every process, and each may pick another winner. JAX
 * also takes three quarters of the GPU's memory, which leaves no room for other processes, and is
 * more than a profiler can save. */
static bool start(void *state G_GNUC_UNUSED, Execution *execution, GError **error G_GNUC_UNUSED)
{
    suggest(execution, "TRITON_CACHE_AUTOTUNING", "1");
    if (execution->row->benchmark->at_once == 1 && !execution->row->wrapper)
        return true;
    g_autofree char *cache = g_build_filename(execution->dir->cache, "jax", NULL);
    suggest(execution, "XLA_PYTHON_CLIENT_PREALLOCATE", "false");
    suggest(execution, "JAX_COMPILATION_CACHE_DIR", cache);
    suggest(execution, "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0");
    return true;
}

const Probe probe_frameworks = {
    .wanted = wanted, .rehearses = true, .span = SPAN_SERVER, .start = start};
