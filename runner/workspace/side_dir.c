#include "runner/workspace/side_dir.h"

#include "runner/process/environment.h"
#include "util/log.h"
#include "util/own.h"

void side_dir_configure(SideDir *dir, const Facts *variables)
{
    g_auto(GStrv) env = side_dir_environment(dir);
    g_autoptr(Facts) expanded = environment_expand(env, variables);
    facts_merge(dir->env, expanded);
}

bool side_dir_run(SideDir *dir, Chore chore, GError **error)
{
    log_line("%s", chore.activity);
    g_autofree char *log = chore.uses ? workspace_scratch(dir->workspace, "tools", error) : NULL;
    if (chore.uses && !log)
        return false;
    g_auto(GStrv) env = side_dir_environment(dir);
    environment_set(&env, chore.variables);
    g_autoptr(Facts) logging = log ? exec_log_variables(env, log) : NULL;
    environment_set(&env, logging);
    Process process = {.command = chore.command,
                       .directory = dir->tree,
                       .env = env,
                       .timeout = chore.timeout,
                       .merge_streams = true,
                       .heartbeat = chore.activity};
    if (!side_dir_enter(dir, error) || !process_run(&process, chore.outcome, error))
        return fail_within(error, "%s: ", chore.activity);
    if (log)
        *chore.uses = exec_log_read(log, &process, NULL);
    return !log || own_remove(log, error);
}

const Facts *side_dir_benchmark_env(const SideDir *dir, const Benchmark *benchmark)
{
    const Facts *own = g_hash_table_lookup(dir->benchmark_envs, benchmark->env);
    return own ? own : benchmark->env;
}
