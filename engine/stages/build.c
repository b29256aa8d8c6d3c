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

#include <stdlib.h>

/* The building or reuse of one side. */
typedef struct {
    Pipeline *pipeline;
    Side side;
    Build *build;
    bool keep; /* the kept builds are in use */
    char *key;
    char *archive; /* a path in the workspace */
} Task;

static void task_clear(Task *task)
{
    g_free(task->key);
    g_free(task->archive);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Task, task_clear)

static bool may_build_incrementally(const Pipeline *pipeline)
{
    return pipeline->config->incremental && !pipeline->from_scratch;
}

static void note_reuse(const Task *task)
{
    Pipeline *pipeline = task->pipeline;
    const BuildRecord *record = task->build->record;
    g_autofree char *age =
        text_duration((double)(g_get_real_time() - record->ended) / G_USEC_PER_SEC);
    const Finding *note =
        comparison_report(pipeline->comparison, SEVERITY_NOTE, NULL,
                          "reused %s's build from %s ago", side_names[task->side], age);
    log_line("%s", note->message);
    task->build->reused = true;
    task->build->earlier = !build_record_is_own(record);
    authors_recall(pipeline->authors, NULL, record->since, g_get_real_time());
}

/* Leaves the side dir empty, and the build without a record, if there is nothing to reuse. */
static bool reuse(Task *task, GError **error)
{
    Pipeline *pipeline = task->pipeline;
    SideDir **dir = &pipeline->dirs[task->side];
    g_autoptr(GError) damage = NULL;
    g_autoptr(BuildRecord) record = NULL;
    Reuse allowed = task->keep ? pipeline->reuse : REUSE_NONE;
    g_autoptr(ArchiveReader) archive =
        kept_builds_open(task->key, task->archive, allowed, &record, &damage);
    bool usable = archive && (!record->incremental || may_build_incrementally(pipeline)) &&
                  side_copy_restore(pipeline, *dir, archive, &damage);
    if (damage) {
        log_line("cannot reuse %s's build: %s", (*dir)->name, damage->message);
        side_dir_discard(*dir);
        if (!cancel_check(error) || !(*dir = open_side(pipeline, (*dir)->name, task->side, error)))
            return false;
    }
    if (!usable)
        return own_remove(task->archive, error);
    task->build->record = g_steal_pointer(&record);
    task->build->archive = g_strdup(task->archive);
    note_reuse(task);
    return true;
}

/* A tracked file that the build changed or removed, or NULL. `tree` is from before it. */
static char *find_patched(const Task *task, TreeState *tree)
{
    g_auto(GStrv) changed = tree_state_changed(tree, task->pipeline->dirs[task->side]);
    guint count = g_strv_length(changed);
    FOR_EACH_TEXT (path, task->pipeline->paths[task->side]) {
        if (bsearch(&path, changed, count, sizeof *changed, list_by_text))
            return g_strdup(path);
    }
    return NULL;
}

/* An archive stays only if the store has room for it, or another build may start from it. */
static bool save(Task *task, GError **error)
{
    Pipeline *pipeline = task->pipeline;
    g_auto(GStrv) damaged = pipeline->inputs ? inputs_damaged(pipeline->inputs, error) : NULL;
    if (pipeline->inputs && (!damaged || *damaged))
        return damaged && fail(error, "it wrote to the input %s", *damaged);
    g_autofree char *label = build_record_label(task->build->record);
    bool kept = false;
    bool saved =
        side_copy_write(pipeline, pipeline->dirs[task->side], task->archive, label, error) &&
        (!task->keep || kept_builds_add(task->key, task->archive, &kept, error));
    if (saved && (kept || may_build_incrementally(pipeline)))
        task->build->archive = g_strdup(task->archive);
    else
        own_remove(task->archive, NULL);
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
static const Build *find_origin(const Task *task)
{
    Pipeline *pipeline = task->pipeline;
    const Build *base = &pipeline->builds[SIDE_BASE];
    if (task->side != SIDE_HEAD || !may_build_incrementally(pipeline) || !base->archive ||
        !g_str_equal(base->setting, task->build->setting))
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

static bool build(Task *task, const char *packages, GError **error)
{
    Pipeline *pipeline = task->pipeline;
    SideDir *dir = pipeline->dirs[task->side];
    if (!fill_side(pipeline, dir, task->side, error))
        return false;
    const Build *origin = find_origin(task);
    if (origin && !side_copy_overlay(dir, origin->archive, pipeline->changed, error))
        return false;
    BuildRecord *record = task->build->record = build_record_begin(origin ? origin->record : NULL);
    g_autoptr(TreeState) tree = tree_state_new(dir);

    g_autofree char *activity = g_strconcat("building ", dir->name, NULL);
    g_auto(Outcome) outcome = {0};
    g_autoptr(GPtrArray) uses = NULL;
    Chore chore = {activity, pipeline->recipes[task->side]->build, pipeline->config->build_timeout,
                   .outcome = &outcome, .uses = task->build->watched ? &uses : NULL};
    if (!side_dir_run(dir, chore, error))
        return false;
    record->ended = outcome.ended / 1000;
    if (!origin)
        record->seconds = (double)(record->ended - record->began) / G_USEC_PER_SEC;
    if (!shared_packages_unchanged(pipeline, packages, error))
        return false;
    record->patched = find_patched(task, tree); /* an origin has none */
    build_record_note(record, dir, uses);
    outside_note(record->outside, dir, chore.command, uses, record->began);

    g_autoptr(GError) trouble = NULL;
    if ((task->keep || may_build_incrementally(pipeline)) && !save(task, &trouble))
        log_line("warning: %s's build is not kept: %s", dir->name, trouble->message);
    return cancel_check(error);
}

static bool reuse_or_build(Pipeline *pipeline, Side side, GError **error)
{
    g_auto(Task) task = {pipeline, side, &pipeline->builds[side]};
    g_autofree char *packages = NULL;
    g_autofree char *name = g_strconcat("build-", side_names[side], NULL);
    g_autofree char *folder = workspace_scratch(pipeline->workspace, name, error);
    if (!folder)
        return false;
    task.archive = g_build_filename(folder, "archive", NULL);
    if (!pipeline->short_of_room && !kept_builds_check(&task.build->watched, error))
        return false;
    task.keep = task.build->watched && !pipeline->request->out;
    return shared_packages_state(pipeline, &packages, error) &&
           (task.build->setting = build_setting_key(pipeline, side, packages)) &&
           (task.key = build_key(pipeline, side, task.build->setting, error)) &&
           reuse(&task, error) && (task.build->record || build(&task, packages, error));
}

static bool make_side(Pipeline *pipeline, Side side, GError **error)
{
    Revision *revision = &pipeline->comparison->sides[side];
    revision->build = g_strdup(pipeline->recipes[side]->build);
    if (!(pipeline->dirs[side] = open_side(pipeline, side_names[side], side, error)))
        return false;
    bool made = revision->build ? reuse_or_build(pipeline, side, error)
                                : fill_side(pipeline, pipeline->dirs[side], side, error);
    const BuildRecord *record = pipeline->builds[side].record;
    if (made && record) {
        pipeline->dirs[side]->build_began = record->since;
        pipeline->dirs[side]->build_ended = record->ended;
    }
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
