#include "engine/stages/build_key.h"
#include "runner/workspace/authors.h"
#include "runner/workspace/keeper.h"
#include "util/list.h"

/* Each side was built with its own `env`, but a variable may set the size of the work. The sides
 * are at one path, so head's variables suit base as they are. */
static void share_env(Pipeline *pipeline)
{
    SideDir *base = pipeline->dirs[SIDE_BASE], *head = pipeline->dirs[SIDE_HEAD];
    g_autoptr(Facts) newer = facts_new(); /* the benchmarks may be from a later commit than head */
    FOR_EACH (const Fact, variable, pipeline->config->env) {
        if (g_strcmp0(variable->value,
                      facts_get(pipeline->recipes[SIDE_HEAD]->env, variable->name)))
            facts_append(newer, variable->name, variable->value);
    }
    side_dir_configure(head, newer);
    g_ptr_array_set_size(base->env, 0);
    facts_merge(base->env, head->env);
}

/* A pack has no clone by which to know base, and `calibrate` is to show the luck of two sides. */
static bool open_keeper(Pipeline *pipeline, GError **error)
{
    const BuildRecord *build = pipeline->builds[SIDE_BASE].record;
    bool wanted = false;
    if (!pipeline->pack && !pipeline->short_of_room && pipeline->result->kind != KIND_CALIBRATE &&
        !(build && build->unseen))
        kept_builds_check(&wanted, NULL);
    if (!wanted)
        return true;
    g_autofree char *key = build_prepare_key(pipeline, error);
    if (key)
        pipeline->keeper = pipeline->dirs[SIDE_HEAD]->keeper =
            keeper_new(pipeline->dirs[SIDE_BASE], key, pipeline->reuse);
    return key;
}

bool stage_prepare(Pipeline *pipeline, GError **error)
{
    share_env(pipeline);
    /* Head's tests, and the proof that its build is fresh, may have built it again. */
    authors_credit(pipeline->authors, pipeline->dirs[SIDE_HEAD], true);
    if (!open_keeper(pipeline, error))
        return false;
    FOR_EACH_SIDE (side) {
        if (!keeper_prepare_side(pipeline->dirs[side], pipeline->config, NULL, error)) {
            if (side == SIDE_HEAD && pipeline->keeper) /* preparing base again would not help */
                g_clear_pointer(&pipeline->keeper->earlier, g_strfreev);
            return false;
        }
        authors_credit(pipeline->authors, pipeline->dirs[side], false);
    }
    Keeper *keeper = pipeline->keeper;
    g_autofree char *key = keeper ? build_rows_key(pipeline, keeper->key) : NULL;
    return !keeper || keeper_begin_rows(keeper, key, error);
}
