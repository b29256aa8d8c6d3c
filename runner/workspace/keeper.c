#include "runner/workspace/keeper.h"

#include "runner/process/cancel.h"
#include "runner/process/environment.h"
#include "runner/workspace/side_caches.h"
#include "runner/workspace/side_change.h"
#include "runner/workspace/tools.h"
#include "util/list.h"
#include "util/log.h"
#include "util/own.h"

/* A quicker `prepare` is not kept: reusing it would save less than confirming a failure costs. */
#define LEAST_SECONDS 1

/* File times lag the clock by up to a tick, so what is dated this much earlier is surely older. */
#define TICK (20 * G_TIME_SPAN_MILLISECOND)

Keeper *keeper_new(SideDir *dir, const char *key, Reuse reuse)
{
    Keeper keeper = {dir,
                     g_strdup(key),
                     reuse,
                     facts_new(),
                     .record = build_record_begin(NULL),
                     .opened = g_get_real_time(),
                     .oldest = G_MAXINT64,
                     .other_tools = facts_new()};
    return dir->keeper = g_memdup2(&keeper, sizeof keeper);
}

void keeper_free(Keeper *keeper)
{
    keeper->dir->keeper = NULL;
    g_free(keeper->key);
    g_ptr_array_unref(keeper->archives);
    g_strfreev(keeper->earlier);
    record_free(keeper->record);
    g_ptr_array_unref(keeper->other_tools);
    g_clear_pointer(&keeper->uncompiled, g_hash_table_unref);
    g_free(keeper);
}

static char *key_of(const Keeper *keeper, const char *activity)
{
    g_autofree char *both = g_strconcat(keeper->key ? keeper->key : "", activity, NULL);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, both, -1);
}

/* Begins a step, and sets `*reused` if its kept result is now in `folder`. Unlike a build, a step
 * whose tools are in doubt is simply done again. The checkout is dated back to before the result,
 * or else `make` and `ninja` would take that for out of date. */
static bool reuse(Keeper *keeper, const char *activity, const char *folder, bool *reused,
                  GError **error)
{
    g_autofree char *key = key_of(keeper, activity),
                    *path = workspace_new_path(keeper->dir->workspace);
    facts_set(keeper->archives, activity, path);
    g_autoptr(BuildRecord) record = NULL;
    g_autoptr(ArchiveReader) archive = kept_builds_open(key, path, keeper->reuse, &record, NULL);
    if (!(*reused = archive && !tools_find_new(record->tools, record->since, NULL)))
        return own_remove(path, error);
    log_line("%s: reusing the kept result", activity);
    if (!build_record_is_own(record))
        strv_add_once(&keeper->earlier, activity);
    tools_merge(keeper->record->tools, record->tools);
    keeper->oldest = MIN(keeper->oldest, record->since);
    return side_change_backdate(keeper->dir->tree, record->since - TICK, keeper->opened, error) &&
           side_change_apply(folder, archive, record, error);
}

static void keep(Keeper *keeper, const char *activity, const char *folder, TreeState *before,
                 ArchiveFilter filter)
{
    g_autoptr(GError) trouble = NULL;
    g_autofree char *key = key_of(keeper, activity);
    const char *path = facts_get(keeper->archives, activity);
    g_autoptr(TreeState) after = tree_state_of(folder, filter);
    keeper->record->ended = g_get_real_time();
    if (side_change_write(folder, before, after, keeper->record, path, &trouble) && keeper->key &&
        g_file_test(path, G_FILE_TEST_EXISTS))
        kept_builds_add(key, path, &(bool){false}, &trouble);
    if (trouble)
        log_line("warning: the result of %s is not kept: %s", activity, trouble->message);
    if (keeper->key) /* only what was reused is looked at again */
        own_remove(path, NULL);
}

void keeper_note(const SideDir *dir, const GPtrArray *uses)
{
    Keeper *keeper = dir->keeper;
    if (keeper && dir == keeper->dir)
        build_record_note(keeper->record, dir, uses);
    else if (keeper && keeper->earlier)
        tools_note(keeper->other_tools, dir, uses, keeper->opened);
}

static bool run_watched(Keeper *keeper, Chore chore, GError **error)
{
    SideDir *dir = keeper->dir;
    g_autoptr(TreeState) before = tree_state_of(dir->folder, (ArchiveFilter){0});
    g_auto(Outcome) outcome = {0};
    g_autoptr(GPtrArray) uses = NULL;
    chore.outcome = &outcome;
    chore.uses = &uses;
    if (!side_dir_run(dir, chore, error))
        return false;
    keeper_note(dir, uses);
    const char *left = tools_find_left(dir, uses), *unseen = keeper->record->unseen;
    if (keeper->key && outcome.wall < LEAST_SECONDS)
        return true;
    if (left)
        log_line("%s: not kept, since it wrote %s", chore.activity, left);
    else if (unseen)
        log_line("%s: not kept, since what %s read or fetched is unknown", chore.activity, unseen);
    else
        keep(keeper, chore.activity, dir->folder, before, (ArchiveFilter){0});
    return cancel_check(error);
}

bool keeper_prepare(SideDir *dir, Chore chore, GError **error)
{
    Keeper *keeper = dir->keeper;
    if (!keeper || keeper->dir != dir || facts_get(keeper->archives, chore.activity))
        return side_dir_run(dir, chore, error);
    bool reused;
    return side_dir_enter(dir, error) &&
           reuse(keeper, chore.activity, dir->folder, &reused, error) &&
           (reused || run_watched(keeper, chore, error));
}

bool keeper_prepare_side(SideDir *dir, const Config *config, const Facts *variables, GError **error)
{
    g_autofree char *activity = g_strconcat("preparing ", dir->name, NULL);
    g_auto(GStrv) env = side_dir_environment(dir);
    g_autoptr(Facts) expanded = environment_expand(env, variables);
    Chore chore = {activity, config->prepare, config->prepare_timeout, expanded};
    bool prepared = !config->prepare || keeper_prepare(dir, chore, error);
    dir->prepared = g_get_real_time();
    return prepared;
}

/* $NOISEGATE_CACHE is not kept: it may hold anything, such as data that grows with each run. */
static bool is_own_cache(const char *name, const void *data G_GNUC_UNUSED)
{
    return g_str_equal(name, OWN_CACHE);
}

bool keeper_begin_rows(Keeper *keeper, const char *key, GError **error)
{
    g_free(keeper->key);
    keeper->key = g_strdup(key);
    SideDir *dir = keeper->dir;
    bool reused;
    if (!side_dir_enter(dir, error) || !reuse(keeper, KEEPER_JIT, dir->cache, &reused, error))
        return false;
    if (!reused)
        keeper->uncompiled = tree_state_of(dir->cache, (ArchiveFilter){is_own_cache});
    return true;
}

void keeper_end_rows(Keeper *keeper)
{
    if (keeper->uncompiled && side_dir_enter(keeper->dir, NULL))
        keep(keeper, KEEPER_JIT, keeper->dir->cache, keeper->uncompiled,
             (ArchiveFilter){is_own_cache});
}

const char *keeper_doubt(const Keeper *keeper)
{
    return tools_find_new(NULL, keeper->oldest, keeper->other_tools);
}
