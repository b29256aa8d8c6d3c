#include "engine/stages/edited_copy.h"

#include "engine/rehearse.h"
#include "engine/stages/checkout.h"
#include "engine/stages/side_copy.h"
#include "runner/process/cancel.h"
#include "runner/workspace/read_watch.h"
#include "runner/workspace/side_dir.h"
#include "util/list.h"
#include "util/own.h"

/* An error in every language, and wherever a C file may be included. */
#define MARK "noisegate broke this file to see whether it is compiled"
#define UNCOMPILABLE "#error " MARK "\n)]} @ ` (\n"

#define LONGEST_LENGTHENED (16 * MEBIBYTE)

void effect_clear(Effect *effect)
{
    g_clear_error(&effect->failure);
    *effect = (Effect){0};
}

/* A link is left alone: what it leads to is either not ours, or is edited under its own name. */
static bool edit_file(const char *path, Edit edit, GError **error)
{
    struct stat status;
    if (!own_reaches(path) || lstat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        (edit == EDIT_LENGTHEN && (size_t)status.st_size > LONGEST_LENGTHENED))
        return true;
    g_autoptr(GString) text = edit == EDIT_LENGTHEN
                                  ? file_read(path, LONGEST_LENGTHENED, error)
                                  : g_string_new(edit == EDIT_BREAK ? UNCOMPILABLE : "");
    if (text && edit == EDIT_LENGTHEN)
        g_string_append_c(text, '\n');
    g_auto(Descriptor) file = text ? own_create(path, status.st_mode & ACCESSPERMS, error) : -1;
    return file >= 0 && (descriptor_write(file, text->str, text->len) ||
                         fail_errno(error, "cannot write %s", path));
}

static bool edit_files(const SideDir *copy, Experiment experiment, GError **error)
{
    if (!checkout_overlook_edits(copy->tree, experiment.paths, error))
        return false;
    FOR_EACH_TEXT (name, experiment.paths) {
        g_autofree char *path = side_dir_locate(copy, name);
        if (!edit_file(path, experiment.edit, error))
            return false;
    }
    return true;
}

static bool build(const Pipeline *pipeline, SideDir *copy, Effect *effect)
{
    const char *command = pipeline->recipes[SIDE_HEAD]->build;
    g_autofree char *activity = g_strconcat("building ", copy->name, NULL);
    g_auto(Outcome) outcome = {0};
    Chore chore = {activity, command, pipeline->config->build_timeout, .outcome = &outcome};
    if (!command || side_dir_run(copy, chore, &effect->failure))
        return true;
    effect->quoted = outcome.out && memmem(outcome.out->str, outcome.out->len, MARK, strlen(MARK));
    return false;
}

static bool compare_with_head(Pipeline *pipeline, SideDir *copy, Effect *effect, GError **error)
{
    g_autoptr(Stamps) stamps = pipeline_stamps(pipeline);
    g_autoptr(Inventory) head =
        take_inventory(pipeline, pipeline->dirs[SIDE_HEAD], SIDE_HEAD, stamps, error);
    g_autoptr(Inventory) built =
        head ? take_inventory(pipeline, copy, SIDE_HEAD, stamps, &effect->failure) : NULL;
    effect->differs = built && !(inventory_holds(head, built) && inventory_holds(built, head));
    effect->machine_code = head && inventory_has_machine_code(head);
    return head;
}

/* The copy of an incremental build is built incrementally, so that it trusts the same rules. */
static bool fill_like_head(const Pipeline *pipeline, SideDir *copy, GError **error)
{
    const Build *head = &pipeline->builds[SIDE_HEAD];
    return fill_side(pipeline, copy, SIDE_HEAD, error) &&
           (!build_is_incremental(head) ||
            ((head->archive || fail(error, "head's incremental build could not be copied")) &&
             side_copy_overlay(copy, head->archive, NULL, error)));
}

bool edited_copy_try(Pipeline *pipeline, Experiment experiment, Effect *effect, GError **error)
{
    effect_clear(effect);
    const char *name = !experiment.paths               ? "a plain copy of head"
                       : experiment.edit == EDIT_BREAK ? "a broken copy of head"
                                                       : "an edited copy of head";
    SideDir *copy = open_side(pipeline, name, SIDE_HEAD, error);
    if (!copy || !fill_like_head(pipeline, copy, error) || !edit_files(copy, experiment, error))
        return false;
    g_autoptr(ReadWatch) watch = read_watch_new(copy->tree, experiment.paths);
    if (build(pipeline, copy, effect) && !compare_with_head(pipeline, copy, effect, error))
        return false;
    g_auto(GStrv) read = read_watch_take(watch);
    effect->read = *read || !read_watch_is_complete(watch);
    if (experiment.and_run && !effect->failure)
        rehearse_as_head(pipeline, copy, &effect->failure);
    side_dir_discard(copy);
    return cancel_check(error);
}
