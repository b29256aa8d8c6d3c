/* Left alone, JAX compiles and tunes in every process, and takes three quarters of the GPU's
 * memory. That leaves no room for other processes, and is more than a profiler can save. */
#include "runner/measure/probe.h"

static bool wanted(const BenchmarkRow *row)
{
    return row->benchmark->gpu && (row->benchmark->at_once != 1 || row->wrapper);
}

static bool start(void *state G_GNUC_UNUSED, Execution *execution, GError **error G_GNUC_UNUSED)
{
    g_autofree char *cache = g_build_filename(execution->dir->cache, "jax", NULL);
    const char *const defaults[][2] = {{"XLA_PYTHON_CLIENT_PREALLOCATE", "false"},
                                       {"JAX_COMPILATION_CACHE_DIR", cache},
                                       {"JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0"}};
    for (size_t i = 0; i < G_N_ELEMENTS(defaults); i++) {
        if (!g_environ_getenv(execution->env, defaults[i][0]))
            execution_setenv(execution, defaults[i][0], defaults[i][1]);
    }
    return true;
}

const Probe probe_jax = {.wanted = wanted, .rehearses = true, .start = start};
