/* Sources changed and the artifacts did not. Either the edit was harmless, or the build is not made
 * from this tree. A copy of head with sources that cannot compile tells the two apart. */
#include "engine/stages/edited_copy.h"
#include "runner/workspace/access_times.h"
#include "util/list.h"
#include "util/log.h"
#include "util/text.h"

#define MOST_KINDS_EMPTIED 3

static GStrv sources_among(const Config *config, char *const *paths)
{
    g_autoptr(GStrvBuilder) sources = g_strv_builder_new();
    FOR_EACH_TEXT (path, paths) {
        if (path_matches(config->sources, path) && !config_ignores(config, path))
            g_strv_builder_add(sources, path);
    }
    return g_strv_builder_end(sources);
}

/* A build can fail for reasons of its own, such as a download. So unless it quotes a broken file, a
 * failure counts only if a plain copy then succeeds, and the broken one fails again. */
static bool try_broken(Pipeline *pipeline, char *const *sources, bool and_run, Effect *effect,
                       GError **error)
{
    Experiment broken = {EDIT_BREAK, sources, and_run};
    if (!edited_copy_try(pipeline, broken, effect, error))
        return false;
    if (!effect->failure || effect->quoted)
        return true;
    if (!edited_copy_try(pipeline, (Experiment){.and_run = and_run}, effect, error))
        return false;
    if (effect->failure)
        return fail(error,
                    "cannot tell whether the build is stale, since it fails even with no "
                    "source broken: %s",
                    effect->failure->message);
    return edited_copy_try(pipeline, broken, effect, error);
}

/* Whether the build reacted to the broken files. Other artifacts alone do not show that, since some
 * builds differ every time: the build must also be reproducible, or have read a broken file. */
static bool noticed(const Pipeline *pipeline, const Effect *effect)
{
    bool reproducible = pipeline->comparison->artifacts.status == ARTIFACTS_IDENTICAL;
    return effect->failure || (effect->differs && (reproducible || effect->read));
}

static char *extension_of(const void *path)
{
    const char *dot = strrchr(path, '.');
    return g_strdup(dot && !strchr(dot, '/') ? dot : "");
}

static int longest_first(const void *a, const void *b)
{
    return ORDER((*(GPtrArray *const *)b)->len, (*(GPtrArray *const *)a)->len);
}

/* For a project that compiles nothing: whether its artifacts are made from its other files, such as
 * scripts. Any of those may be part of the recipe, so a failure shows nothing, and only a build
 * that succeeds with other artifacts counts. An added line shows in a copy, and an emptied file
 * even through a minifier. So all are lengthened, and then the commonest kinds are emptied. */
static bool try_other_files(Pipeline *pipeline, bool *follows, GError **error)
{
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    GStrv artifacts = pipeline->dirs[SIDE_HEAD]->artifacts;
    FOR_EACH_TEXT (path, pipeline->paths[SIDE_HEAD]) {
        if (!config_ignores(pipeline->config, path) && !strv_has(artifacts, path))
            g_ptr_array_add(others, (char *)path);
    }
    g_autoptr(GPtrArray) groups = list_group(others, extension_of);
    g_ptr_array_sort(groups, longest_first);
    g_ptr_array_insert(groups, 0, g_ptr_array_ref(others));
    g_auto(Effect) effect = {0};
    for (guint i = 0; i <= MOST_KINDS_EMPTIED && i < groups->len && !effect.differs; i++) {
        GPtrArray *group = groups->pdata[i];
        g_ptr_array_add(group, NULL);
        Experiment experiment = {i ? EDIT_EMPTY : EDIT_LENGTHEN, (GStrv)group->pdata};
        if (!edited_copy_try(pipeline, experiment, &effect, error))
            return false;
    }
    *follows = effect.differs;
    return true;
}

/* The changed sources have no effect on the build. Does anything in the tree? */
static bool try_every_source(Pipeline *pipeline, char *const *changed, GError **error)
{
    if (build_is_incremental(&pipeline->builds[SIDE_HEAD])) /* the run is repeated from scratch */
        return fail_with(error, ERROR_INVALID, "the incremental build missed the change");
    g_auto(GStrv) sources = sources_among(pipeline->config, pipeline->paths[SIDE_HEAD]);
    g_auto(Effect) effect = {0};
    if (!try_broken(pipeline, sources, true, &effect, error))
        return false;
    bool fresh = noticed(pipeline, &effect);
    if (!fresh && !effect.machine_code && !try_other_files(pipeline, &fresh, error))
        return false;

    g_autofree char *summary = strv_summary(changed, 10);
    if (fresh) {
        comparison_report(pipeline->comparison, SEVERITY_WARNING, NULL,
                          "changed, but never built into the declared artifacts: %s", summary);
        return true;
    }
    pipeline->comparison->artifacts.status = ARTIFACTS_STALE;
    return fail_with(error, ERROR_INVALID,
                     "the build is stale: %s changed, but head builds and runs as before even with "
                     "every source made uncompilable\n"
                     "Look for a committed or copied binary, a stamp file, or a path outside the "
                     "tree in `build:`.",
                     summary);
}

/* For artifacts that came out identical: fails, as invalid, if they are not made from the tree. */
static bool prove_not_stale(Pipeline *pipeline, char *const *changed, GError **error)
{
    log_line("sources changed but the artifacts are identical: checking that the build reads them");
    g_auto(Effect) effect = {0};
    if (!try_broken(pipeline, changed, false, &effect, error))
        return false;
    if (!noticed(pipeline, &effect))
        return try_every_source(pipeline, changed, error);
    comparison_report(pipeline->comparison, SEVERITY_NOTE, NULL,
                      "the build reads the changed sources, and the edit made no difference to the "
                      "artifacts");
    return true;
}

/* For artifacts that differ, where a build number or a version may be all that does: no function
 * changed its size, and the build asked git for its commit or read none of the changed sources. The
 * copy is at head's commit, so whatever the build derives from that comes out the same. */
static bool prove_not_just_stamped(Pipeline *pipeline, char *const *changed, GError **error)
{
    const SideDir *head = pipeline->dirs[SIDE_HEAD];
    if (pipeline->comparison->artifacts.functions->len ||
        (!may_have_read(head, (char *[]){".git/HEAD", NULL}) && may_have_read(head, changed)) ||
        g_strcmp0(pipeline->recipes[SIDE_BASE]->build, pipeline->recipes[SIDE_HEAD]->build) != 0)
        return true;
    log_line(
        "the artifacts may differ only in a version: checking that the build reads the change");
    g_auto(Effect) effect = {0};
    return try_broken(pipeline, pipeline->changed, false, &effect, error) &&
           (noticed(pipeline, &effect) || try_every_source(pipeline, changed, error));
}

bool stage_prove_fresh(Pipeline *pipeline, GError **error)
{
    ArtifactStatus status = pipeline->comparison->artifacts.status;
    g_auto(GStrv) changed = sources_among(pipeline->config, pipeline->changed);
    if (status == ARTIFACTS_UNDECLARED || strv_empty(changed))
        return true;
    return status == ARTIFACTS_DIFFER ? prove_not_just_stamped(pipeline, changed, error)
                                      : prove_not_stale(pipeline, changed, error);
}
