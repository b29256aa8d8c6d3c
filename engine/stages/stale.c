/* Sources changed and the artifacts did not. Either the edit was harmless, or the build is not made
 * from this tree. A copy of head with sources that cannot compile tells the two apart. */
#include "engine/stages/artifacts.h"

#include "engine/rehearse.h"
#include "engine/stages/build.h"
#include "engine/stages/checkout.h"
#include "runner/process/cancel.h"
#include "util/list.h"
#include "util/log.h"
#include "util/own.h"
#include "util/text.h"

/* An error in every language, and wherever a C file may be included. */
#define UNCOMPILABLE "#error noisegate broke this file to see whether it is compiled\n)]} @ ` (\n"

static GStrv sources_among(const Config *config, char *const *paths)
{
    g_autoptr(GStrvBuilder) sources = g_strv_builder_new();
    FOR_EACH_TEXT (path, paths) {
        if (path_matches(config->sources, path) && !config_ignores(config, path))
            g_strv_builder_add(sources, path);
    }
    return g_strv_builder_end(sources);
}

static bool break_sources(const SideDir *dir, char *const *sources, GError **error)
{
    FOR_EACH_TEXT (source, sources) {
        g_autofree char *path = side_dir_locate(dir, source);
        if (own_reaches(path) && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
            !own_write(path, UNCOMPILABLE, strlen(UNCOMPILABLE), error))
            return false;
    }
    return true;
}

static bool builds_like_head(Pipeline *pipeline, SideDir *copy)
{
    if (!build_side(pipeline, copy, SIDE_HEAD, NULL))
        return false;
    g_autoptr(Stamps) stamps = pipeline_stamps(pipeline);
    g_autoptr(Inventory) head =
        take_inventory(pipeline, pipeline->dirs[SIDE_HEAD], SIDE_HEAD, stamps, NULL);
    g_autoptr(Inventory) built = take_inventory(pipeline, copy, SIDE_HEAD, stamps, NULL);
    return head && built && inventory_equal(head, built);
}

/* Whether breaking `sources` shows: in the build or, with `and_run`, in a benchmark, which is where
 * code that is compiled at run time would fail. */
static bool try_broken(Pipeline *pipeline, char *const *sources, bool and_run, bool *noticed,
                       GError **error)
{
    SideDir *copy = check_out_side(pipeline, "a broken copy of head", SIDE_HEAD, error);
    if (!copy || !break_sources(copy, sources, error) ||
        !checkout_overlook_edits(copy->tree, sources, error))
        return false;
    *noticed = !builds_like_head(pipeline, copy) ||
               (and_run && !rehearse(pipeline, copy, NULL, NULL, true, NULL));
    g_autofree char *tree = side_dir_locate(copy, ".");
    return cancel_check(error) && own_remove(tree, error);
}

/* The changed sources have no effect on the build. Do any? */
static bool try_every_source(Pipeline *pipeline, char *const *changed, GError **error)
{
    g_auto(GStrv) paths = repository_paths(pipeline->repository, SIDE_HEAD, error);
    g_auto(GStrv) sources = sources_among(pipeline->config, paths);
    g_autofree char *summary = strv_summary(changed, 10);
    bool noticed = false;
    if (!paths || !try_broken(pipeline, sources, true, &noticed, error))
        return false;
    if (noticed) {
        comparison_report(pipeline->comparison, SEVERITY_WARNING, NULL,
                          "changed, but never built into the declared artifacts: %s", summary);
        return true;
    }
    pipeline->comparison->artifacts.status = ARTIFACTS_STALE;
    return fail_with(error, ERROR_INVALID,
                     "the build is stale: %s changed, but head's artifacts come out the same even "
                     "with every source made uncompilable\n"
                     "Look for a committed or copied binary, a stamp file, or a path outside the "
                     "tree in `build:`.",
                     summary);
}

/* Whether only sources changed, and no benchmark compiles any as it runs. */
static bool nothing_to_measure(Pipeline *pipeline)
{
    const Config *config = pipeline->config;
    FOR_EACH_TEXT (path, pipeline->changed) {
        if (!path_matches(config->sources, path) && !config_ignores(config, path))
            return false;
    }
    SideDir *head = pipeline->dirs[SIDE_HEAD];
    g_autoptr(Inventory) compiled = rehearse(pipeline, head, NULL, NULL, true, NULL)
                                        ? inventory_of_jit(head, NULL, NULL)
                                        : NULL;
    return compiled && g_tree_nnodes(compiled->items) == 0;
}

/* For artifacts that came out identical: fails, as invalid, if they are not made from the tree. */
static bool prove_not_stale(Pipeline *pipeline, GError **error)
{
    g_auto(GStrv) changed = sources_among(pipeline->config, pipeline->changed);
    if (strv_empty(changed))
        return true;
    log_line("sources changed but the artifacts are identical: checking that the build reads them");
    bool noticed = false;
    if (!try_broken(pipeline, changed, false, &noticed, error))
        return false;
    if (!noticed)
        return try_every_source(pipeline, changed, error);
    comparison_report(pipeline->comparison, SEVERITY_NOTE, NULL,
                      "the build reads the changed sources, and the edit made no difference to the "
                      "artifacts");
    return true;
}

/* For artifacts that differ, where a build number or a version may be all that does: no function
 * changed its size, and the build asked git for its commit. The copy is at head's commit, so
 * whatever the build derives from that comes out the same. */
static bool prove_not_just_stamped(Pipeline *pipeline, GError **error)
{
    g_auto(GStrv) changed = sources_among(pipeline->config, pipeline->changed);
    if (strv_empty(changed) || pipeline->comparison->artifacts.functions->len ||
        !may_know_commit(pipeline->dirs[SIDE_HEAD]) ||
        g_strcmp0(pipeline->recipes[SIDE_BASE]->build, pipeline->recipes[SIDE_HEAD]->build) != 0)
        return true;
    log_line(
        "the artifacts may differ only in a version: checking that the build reads the change");
    bool noticed = false;
    return try_broken(pipeline, pipeline->changed, false, &noticed, error) &&
           (noticed || try_every_source(pipeline, changed, error));
}

bool stage_prove_fresh(Pipeline *pipeline, GError **error)
{
    ArtifactStatus status = pipeline->comparison->artifacts.status;
    if (status == ARTIFACTS_UNDECLARED)
        return true;
    return (status == ARTIFACTS_DIFFER ? prove_not_just_stamped : prove_not_stale)(pipeline, error);
}

bool stage_skip_same_build(Pipeline *pipeline, GError **error G_GNUC_UNUSED)
{
    Comparison *comparison = pipeline->comparison;
    comparison->skipped =
        comparison->artifacts.status == ARTIFACTS_IDENTICAL && nothing_to_measure(pipeline);
    return true;
}
