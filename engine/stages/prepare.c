#include "engine/stages/build_key.h"
#include "runner/workspace/authors.h"
#include "runner/workspace/keeper.h"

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
