/* Everything that a side's tree holds before its build. */
#include "cli/stages/artifacts.h"
#include "cli/stages/python.h"
#include "runner/git/repository.h"
#include "runner/inputs.h"
#include "runner/keeper.h"
#include "util/list.h"
#include "util/text.h"

#define MOST_NAMED 5

static void flag_harness_edits(Pipeline *pipeline)
{
    g_autoptr(GStrvBuilder) matching = g_strv_builder_new();
    FOR_EACH_TEXT (path, pipeline->changed) {
        if (path_matches(pipeline->config->harness, path))
            g_strv_builder_add(matching, path);
    }
    g_auto(GStrv) edited = g_strv_builder_end(matching);
    g_autofree char *names = strv_summary(edited, MOST_NAMED);
    if (!strv_empty(edited))
        comparison_report(pipeline->comparison, SEVERITY_WARNING, NULL,
                          "the harness was edited, and both sides ran head's copy: %s", names);
}

static bool matches_any(const char *pattern, char *const *paths)
{
    FOR_EACH_TEXT (path, paths) {
        if (path_matches((char *[]){(char *)pattern, NULL}, path))
            return true;
    }
    return false;
}

/* A misspelt pattern would silently leave each side its own workload. */
static bool flag_idle_patterns(Pipeline *pipeline, GError **error)
{
    g_auto(GStrv) paths = repository_paths(pipeline->repository, SIDE_HEAD, error);
    FOR_EACH_TEXT (pattern, paths ? pipeline->config->harness : NULL) {
        if (!matches_any(pattern, paths) && !matches_any(pattern, pipeline->changed))
            comparison_report(pipeline->comparison, SEVERITY_WARNING, NULL,
                              "`harness:` names `%s`, which matches no tracked file", pattern);
    }
    return paths != NULL;
}

static bool check_out(Pipeline *pipeline, Site *site, Side side, GError **error)
{
    const char *donor = pipeline->request->benchmarks_from;
    g_autoptr(Revision) revision = record_new(&revision_type);
    if (donor && !repository_resolve(pipeline->repository, donor, revision, error))
        return false;
    Overlay harness = {pipeline->config->harness, revision->commit};
    if (harness.patterns && !donor) {
        flag_harness_edits(pipeline);
        if (!flag_idle_patterns(pipeline, error))
            return false;
    }
    return repository_checkout(pipeline->repository, side, &harness, site->tree, error) ||
           fail_within(error, "cannot check out %s: ", side_names[side]);
}

static bool link_inputs(Pipeline *pipeline, Site *site, GError **error)
{
    const char *root = repository_directory(pipeline->repository);
    if (strv_empty(pipeline->config->inputs))
        return true;
    if (!root)
        return fail(error, "inputs: a bare repository has no work tree to take them from");
    if (!pipeline->inputs)
        pipeline->inputs =
            inputs_find(root, pipeline->config->inputs, pipeline->comparison->inputs, error);
    return (pipeline->inputs &&
            inputs_link(pipeline->inputs, site->tree, pipeline->changed, error)) ||
           fail_within(error, "inputs: ");
}

bool furnish_site(Pipeline *pipeline, Site *site, Side side, GError **error)
{
    if (!check_out(pipeline, site, side, error))
        return false;
    watch_commit(site);
    return link_inputs(pipeline, site, error) && furnish_python(pipeline, site, error);
}

void inputs_release(Pipeline *pipeline)
{
    g_autoptr(Inputs) inputs = g_steal_pointer(&pipeline->inputs);
    g_auto(GStrv) changed = inputs ? inputs_changed(inputs) : NULL;
    if (strv_empty(changed))
        return;
    inputs_restore(inputs);
    g_auto(GStrv) left = inputs_changed(inputs);
    g_autofree char *names = strv_summary(changed, MOST_NAMED);
    g_autofree char *names_left = strv_summary(left, MOST_NAMED);
    g_autofree char *folder = keeper_folder();
    g_autofree char *state =
        strv_empty(left)
            ? g_strconcat("Your files are restored, and what was written is in ", folder, NULL)
            : g_strdup_printf("Still changed in %s: %s", repository_directory(pipeline->repository),
                              names_left);
    comparison_report(pipeline->comparison, SEVERITY_INVALID, NULL,
                      "inputs changed during the run: %s\n%s\nBoth sides share them, so keep what "
                      "a run writes out of `inputs:`.",
                      names, state);
}
