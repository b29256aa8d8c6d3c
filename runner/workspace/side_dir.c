#include "runner/workspace/side_dir.h"

#include "runner/process/environment.h"
#include "util/log.h"

void side_dir_configure(SideDir *dir, const Facts *variables)
{
    g_auto(GStrv) env = side_dir_environment(dir);
    g_autoptr(Facts) expanded = environment_expand(env, variables);
    facts_merge(dir->env, expanded);
}

bool side_dir_run(SideDir *dir, const char *activity, const char *command, double timeout,
                  Outcome *outcome, GError **error)
{
    g_auto(GStrv) env = side_dir_environment(dir);
    return side_dir_run_with(dir, env, activity, command, timeout, outcome, error);
}

bool side_dir_run_with(SideDir *dir, char *const *env, const char *activity, const char *command,
                       double timeout, Outcome *outcome, GError **error)
{
    log_line("%s", activity);
    Process process = {.command = command,
                       .directory = dir->tree,
                       .env = env,
                       .timeout = timeout,
                       .merge_streams = true,
                       .heartbeat = activity};
    return (side_dir_enter(dir, error) && process_run(&process, outcome, error)) ||
           fail_within(error, "%s: ", activity);
}

bool side_dir_prepare(SideDir *dir, const Config *config, const Facts *variables, GError **error)
{
    g_autofree char *activity = g_strconcat("preparing ", dir->name, NULL);
    g_auto(GStrv) env = side_dir_environment(dir);
    g_autoptr(Facts) expanded = environment_expand(env, variables);
    environment_set(&env, expanded);
    bool prepared = !config->prepare || side_dir_run_with(dir, env, activity, config->prepare,
                                                          config->prepare_timeout, NULL, error);
    dir->prepared = g_get_real_time();
    return prepared;
}

const Facts *side_dir_benchmark_env(const SideDir *dir, const Benchmark *benchmark)
{
    const Facts *own = g_hash_table_lookup(dir->benchmark_envs, benchmark->env);
    return own ? own : benchmark->env;
}
