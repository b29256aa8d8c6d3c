/* A side is restored from a kept build if there is one. Otherwise it is built, from scratch or on a
 * copy of base's build, and then kept. Trouble with keeping a build never fails a gate.
 *
 * A failure that rests on a kept build has to be confirmed by building again (confirm.h). The
 * machine that measures a pack cannot build, so the sides of a pack are neither reused nor kept. */
#include "engine/stages/build_key.h"
#include "engine/stages/checkout.h"
#include "engine/stages/python.h"
#include "engine/stages/side_copy.h"
#include "runner/machine/describe.h"
#include "runner/process/cancel.h"
#include "runner/workspace/authors.h"
#include "runner/workspace/inputs.h"
#include "runner/workspace/outside.h"
#include "runner/workspace/side_dir.h"
#include "runner/workspace/tools.h"
#include "runner/workspace/tree_state.h"
#include "util/list.h"
#include "util/log.h"
#include "util/own.h"
#include "util/text.h"

static bool uses_kept_builds(const Pipeline *pipeline, Side side)
{
    return pipeline->builds[side].watched && !pipeline->request->out;
}

static bool may_build_incrementally(const Pipeline *pipeline)
{
    return pipeline->config->incremental && !pipeline->from_scratch;
}

static void note_reuse(Pipeline *pipeline, Side side)
{
    Build *build = &pipeline->builds[side];
    g_autofree char *age =
        text_duration((double)(g_get_real_time() - build->record->ended) / G_USEC_PER_SEC);
    const Finding *note = comparison_report(pipeline->comparison, SEVERITY_NOTE, NULL,
                                            "reused %s's build from %s ago", side_names[side], age);
    log_line("%s", note->message);
    build->reused = true;
    build->earlier = !build_record_is_own(build->record);
    authors_recall(pipeline->authors, NULL, build->record->since, g_get_real_time());
}

/* Leaves the side dir empty, and the build without a record, if there is nothing to reuse. */
static bool reuse(Pipeline *pipeline, Side side, const char *key, GError **error)
{
    SideDir **dir = &pipeline->dirs[side];
    g_autofree char *path = workspace_new_path(pipeline->workspace);
    g_autoptr(GError) damage = NULL;
    g_autoptr(BuildRecord) record = NULL;
    Reuse allowed = uses_kept_builds(pipeline, side) ? pipeline->reuse : REUSE_NONE;
    g_autoptr(ArchiveReader) archive = kept_builds_open(key, path, allowed, &record, &damage);
    bool usable = archive && (!record->incremental || may_build_incrementally(pipeline)) &&
                  side_copy_restore(pipeline, *dir, archive, &damage);
    if (damage) {
        log_line("cannot reuse %s's build: %s", (*dir)->name, damage->message);
        side_dir_discard(*dir);
        if (!cancel_check(error) || !(*dir = open_side(pipeline, (*dir)->name, side, error)))
            return false;
    }
    if (!usable)
        return own_remove(path, error);
    pipeline->builds[side].record = g_steal_pointer(&record);
    pipeline->builds[side].archive = g_steal_pointer(&path);
    note_reuse(pipeline, side);
    return true;
}

/* A tracked file that the build changed or removed, or NULL. `tree` is from before it. */
static char *find_patched(const Pipeline *pipeline, Side side, TreeState *tree)
{
    FOR_EACH_TEXT (name, pipeline->paths[side]) {
        if (tree_state_lost(tree, pipeline->dirs[side], name))
            return g_strdup(name);
    }
    return NULL;
}

/* An archive stays only if the store has room for it, or another build may start from it. */
static bool save(Pipeline *pipeline, Side side, const char *key, GError **error)
{
    bool keep = uses_kept_builds(pipeline, side), kept = false;
    if (!keep && !may_build_incrementally(pipeline))
        return true;
    g_auto(GStrv) damaged = pipeline->inputs ? inputs_damaged(pipeline->inputs, error) : NULL;
    if (pipeline->inputs && (!damaged || *damaged))
        return damaged && fail(error, "it wrote to the input %s", *damaged);
    g_autofree char *label = build_record_label(pipeline->builds[side].record);
    g_autofree char *path = workspace_new_path(pipeline->workspace);
    bool saved = side_copy_write(pipeline, pipeline->dirs[side], path, label, error) &&
                 (!keep || kept_builds_add(key, path, &kept, error));
    if (saved && (kept || may_build_incrementally(pipeline)))
        pipeline->builds[side].archive = g_steal_pointer(&path);
    else
        own_remove(path, NULL);
    return saved;
}

/* `make` goes by the time of the file that a link leads to, which the change has not moved. */
static const char *find_changed_link(const Pipeline *pipeline)
{
    FOR_EACH_TEXT (name, pipeline->changed) {
        FOR_EACH_SIDE (side) {
            g_autofree char *path = side_dir_locate(pipeline->dirs[side], name);
            if (g_file_test(path, G_FILE_TEST_IS_SYMLINK))
                return name;
        }
    }
    return NULL;
}

/* Base's build, if head's is to start from it. That is sound only where the changed files are all
 * that tells the two trees apart, and their times show it. Head has to be checked out. */
static const Build *find_origin(Pipeline *pipeline, Side side)
{
    const Build *base = &pipeline->builds[SIDE_BASE];
    if (side != SIDE_HEAD || !may_build_incrementally(pipeline) || !base->archive ||
        !g_str_equal(base->setting, pipeline->builds[side].setting))
        return NULL;
    const char *patched = base->record->patched, *link = find_changed_link(pipeline);
    if (!patched && !link) {
        comparison_report(pipeline->comparison, SEVERITY_NOTE, NULL,
                          "head was built incrementally, on a copy of base's build");
        return base;
    }
    comparison_report(
        pipeline->comparison, SEVERITY_NOTE, NULL, "head was built from scratch, since %s %s",
        patched ? "base's build changed" : "the change is to the link", patched ? patched : link);
    return NULL;
}

static bool build(Pipeline *pipeline, Side side, const char *packages, GError **error)
{
    SideDir *dir = pipeline->dirs[side];
    if (!fill_side(pipeline, dir, side, error))
        return false;
    const Build *origin = find_origin(pipeline, side);
    if (origin && !side_copy_overlay(dir, origin->archive, pipeline->changed, error))
        return false;
    BuildRecord *record = pipeline->builds[side].record =
        build_record_begin(origin ? origin->record : NULL);
    g_autoptr(TreeState) tree = tree_state_new(dir);

    g_autofree char *activity = g_strconcat("building ", dir->name, NULL);
    g_auto(Outcome) outcome = {0};
    g_autoptr(GPtrArray) uses = NULL;
    Chore chore = {activity, pipeline->recipes[side]->build, pipeline->config->build_timeout,
                   .outcome = &outcome, .uses = pipeline->builds[side].watched ? &uses : NULL};
    if (!side_dir_run(dir, chore, error))
        return false;
    record->ended = outcome.ended / 1000;
    if (!origin)
        record->seconds = (double)(record->ended - record->began) / G_USEC_PER_SEC;
    if (!shared_packages_unchanged(pipeline, packages, error))
        return false;
    record->patched = find_patched(pipeline, side, tree); /* an origin has none */
    build_record_note(record, dir, uses);
    outside_note(record->outside, dir, chore.command, uses, record->began);
    return true;
}

static bool reuse_or_build(Pipeline *pipeline, Side side, GError **error)
{
    Build *made = &pipeline->builds[side];
    g_autofree char *packages = NULL;
    if ((!pipeline->short_of_room && !kept_builds_check(&made->watched, error)) ||
        !shared_packages_state(pipeline, &packages, error))
        return false;
    made->setting = build_setting_key(pipeline, side, packages);
    g_autofree char *key = build_key(pipeline, side, made->setting, error);
    if (!key || !reuse(pipeline, side, key, error) ||
        (!made->reused && !build(pipeline, side, packages, error)))
        return false;
    g_autoptr(GError) trouble = NULL;
    if (!made->reused && !save(pipeline, side, key, &trouble))
        log_line("warning: %s's build is not kept: %s", side_names[side], trouble->message);
    pipeline->dirs[side]->build_began = made->record->since;
    pipeline->dirs[side]->build_ended = made->record->ended;
    return cancel_check(error);
}

static bool make_side(Pipeline *pipeline, Side side, GError **error)
{
    Revision *revision = &pipeline->comparison->sides[side];
    revision->build = g_strdup(pipeline->recipes[side]->build);
    if (!(pipeline->dirs[side] = open_side(pipeline, side_names[side], side, error)))
        return false;
    bool made = revision->build ? reuse_or_build(pipeline, side, error)
                                : fill_side(pipeline, pipeline->dirs[side], side, error);
    note_variables(pipeline, side);
    return made;
}

static void add_build_time(Pipeline *pipeline)
{
    double seconds[SIDE_COUNT];
    FOR_EACH_SIDE (side) {
        const Build *build = &pipeline->builds[side];
        if (!build->record || build->reused || build_is_incremental(build))
            return;
        seconds[side] = build->record->seconds;
    }
    comparison_add_timing(pipeline->comparison, "artifacts", "artifacts:build_time",
                          SOURCE_ARTIFACT, seconds);
}

/* A new file need not matter to a kept build, so it only puts that build in doubt. */
static void relate_builds(Pipeline *pipeline)
{
    Build *builds = pipeline->builds;
    FOR_EACH_SIDE (side) {
        const BuildRecord *own = builds[side].record, *other = builds[!side].record;
        const char *tool =
            builds[side].earlier ? tools_find_new(own->tools, own->since, other->tools) : NULL;
        if (tool)
            log_line("%s is newer than %s's kept build, which will be checked", tool,
                     side_names[side]);
        builds[side].doubted = tool;
        pipeline->dirs[side]->foreign = outside_foreign(builds[SIDE_BASE].record->outside,
                                                        builds[SIDE_HEAD].record->outside, side);
    }
    authors_add_products(pipeline->authors, pipeline->dirs[SIDE_BASE]->foreign);
}

bool stage_build(Pipeline *pipeline, GError **error)
{
    FOR_EACH_SIDE (side) {
        if (!make_side(pipeline, side, error)) {
            pipeline->builds[SIDE_BASE].earlier = false; /* building it again would not help */
            return false;
        }
        pipeline->dirs[side]->authors = pipeline->authors;
        authors_credit(pipeline->authors, pipeline->dirs[side], true);
    }
    if (pipeline->builds[SIDE_BASE].record && pipeline->builds[SIDE_HEAD].record)
        relate_builds(pipeline);
    add_build_time(pipeline);
    g_auto(GStrv) env = side_dir_environment(pipeline->dirs[SIDE_HEAD]);
    machine_describe_tools(&pipeline->comparison->hardware, env);
    return true;
}

/* For `check`, which shows a failure at once and does not build again to confirm it. */
bool stage_build_head(Pipeline *pipeline, GError **error)
{
    bool made = make_side(pipeline, SIDE_HEAD, error);
    pipeline->builds[SIDE_HEAD].earlier = false;
    return made;
}
