/* Both sides are measured with head's `env`, since a variable may set the size of the work. But one
 * that chooses the code is part of the change under test, and stays each side's own. */
#include "engine/stages.h"

#include "config/differences.h"
#include "runner/process/environment.h"
#include "runner/workspace/side_dir.h"
#include "util/list.h"

/* The sides are at one path, so head's variables suit base as they are. */
static void share_variables(Pipeline *pipeline)
{
    SideDir *base = pipeline->dirs[SIDE_BASE], *head = pipeline->dirs[SIDE_HEAD];
    g_autoptr(Facts) newer = facts_new(); /* the benchmarks may be from a later commit than head */
    FOR_EACH (const Fact, variable, pipeline->config->env) {
        if (g_strcmp0(variable->value,
                      facts_get(pipeline->recipes[SIDE_HEAD]->env, variable->name)))
            facts_append(newer, variable->name, variable->value);
    }
    side_dir_configure(head, newer);
    g_ptr_array_unref(base->env);
    base->env = facts_copy(head->env);
}

/* `envs` are from before the sharing. */
static void restore_own(Pipeline *pipeline, const Facts *named, GStrv envs[SIDE_COUNT])
{
    FOR_EACH (const Fact, variable, named) {
        const char *base = g_environ_getenv(envs[SIDE_BASE], variable->name);
        const char *head = g_environ_getenv(envs[SIDE_HEAD], variable->name);
        if (!environment_chooses_code(variable->name, base) &&
            !environment_chooses_code(variable->name, head))
            continue;
        facts_append(pipeline->dirs[SIDE_BASE]->env, variable->name, base);
        facts_append(pipeline->dirs[SIDE_HEAD]->env, variable->name, head);
    }
}

/* `written` is a variable as a config has it, and may be NULL. */
static bool chooses_code(char *const *env, const char *name, const char *written)
{
    g_autofree char *value = written ? environment_expand_text(env, written) : NULL;
    return environment_chooses_code(name, value);
}

/* Head's variables, in their order, but with base's for those that choose the code. */
static Facts *mix_for_base(const Facts *base, const Facts *head, char *const *env)
{
    g_autoptr(Facts) named = facts_new();
    facts_merge(named, head);
    facts_merge(named, base);
    Facts *mixed = facts_new();
    FOR_EACH (const Fact, variable, named) {
        const char *name = variable->name, *old = facts_get(base, name),
                   *new = facts_get(head, name);
        const char *value =
            chooses_code(env, name, old) || chooses_code(env, name, new) ? old : new;
        if (value)
            facts_append(mixed, name, value);
    }
    return mixed;
}

bool stage_share_env(Pipeline *pipeline, GError **error G_GNUC_UNUSED)
{
    SideDir *base = pipeline->dirs[SIDE_BASE];
    g_auto(GStrv) of_base = side_dir_environment(base);
    g_auto(GStrv) of_head = side_dir_environment(pipeline->dirs[SIDE_HEAD]);
    g_autoptr(Facts) named = facts_new();
    FOR_EACH_SIDE (side)
        facts_merge(named, pipeline->recipes[side]->env);
    share_variables(pipeline);
    restore_own(pipeline, named, (GStrv[]){of_base, of_head});

    const Config *config = pipeline->config;
    bool yardstick = config != pipeline->recipes[SIDE_HEAD]; /* whose benchmarks both sides run */
    FOR_EACH (const Benchmark, benchmark, yardstick ? NULL : config->benchmarks) {
        const Benchmark *earlier =
            config_counterpart(benchmark, config, pipeline->recipes[SIDE_BASE]);
        if (earlier)
            g_hash_table_insert(base->benchmark_envs, (void *)benchmark->env,
                                mix_for_base(earlier->env, benchmark->env, of_base));
    }
    return true;
}
