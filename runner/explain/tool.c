#include "runner/explain/tool.h"

#include "runner/process/process.h"
#include "runner/process/shell.h"
#include "util/text.h"

#define LEAST_TIMEOUT 0.1

char *tool_find(const SideDir *dir, const char *name)
{
    g_auto(GStrv) env = side_dir_environment(dir);
    const char *toolkit = g_environ_getenv(env, "CUDA_HOME");
    g_autofree char *inside =
        g_build_filename(toolkit ? toolkit : "/usr/local/cuda", "bin", name, NULL);
    char *path = shell_find_program(name, dir->tree, env);
    return path ? path : shell_find_program(inside, dir->tree, env);
}

char *tool_run(const SideDir *dir, char *const *argv, double timeout, GError **error)
{
    g_auto(GStrv) env = side_dir_environment(dir);
    env = g_environ_unsetenv(env, "DEBUGINFOD_URLS");
    env = g_environ_setenv(env, "LC_ALL", "C", TRUE);
    Process process = {.argv = (const char *const *)argv,
                       .directory = dir->tree,
                       .env = env,
                       .timeout = MAX(timeout, LEAST_TIMEOUT),
                       .whole_output = true};
    g_auto(Outcome) outcome = {0};
    return process_run(&process, &outcome, error) ? text_decode(outcome.out->str, outcome.out->len)
                                                  : NULL;
}
