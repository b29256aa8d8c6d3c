#include "engine/stages.h"

#include "runner/workspace/authors.h"
#include "runner/workspace/side_dir.h"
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

bool stage_prepare(Pipeline *pipeline, GError **error)
{
    share_env(pipeline);
    /* Head's tests, and the proof that its build is fresh, may have built it again. */
    authors_credit(pipeline->authors, pipeline->dirs[SIDE_HEAD], true);
    FOR_EACH_SIDE (side) {
        if (!side_dir_prepare(pipeline->dirs[side], pipeline->config, NULL, error))
            return false;
        authors_credit(pipeline->authors, pipeline->dirs[side], false);
    }
    return true;
}
