#include "cli/results.h"

#include "gate/model/redact.h"
#include "gate/verdict/merge.h"
#include "store/result_file.h"
#include "util/list.h"

static GPtrArray *read_all(char *const *paths, GError **error)
{
    g_autoptr(GPtrArray) results = record_list_new();
    FOR_EACH_TEXT (path, paths) {
        Result *result = result_file_read(path, error);
        if (!result)
            return NULL;
        result_redact(result);
        g_ptr_array_add(results, result);
    }
    if (results->len > 0)
        return g_steal_pointer(&results);
    fail(error, "name at least one result file; `noisegate run --json FILE` writes one");
    return NULL;
}

static bool check_agreement(const GPtrArray *parts, char *const *paths, GError **error)
{
    for (guint i = 0; i < parts->len; i++) {
        for (guint j = 0; j < i; j++) {
            if (!results_agree(parts->pdata[j], parts->pdata[i]))
                return fail(error, "%s and %s are not of the same gate and commits", paths[j],
                            paths[i]);
        }
    }
    return true;
}

Result *results_load(char *const *paths, bool *complete, GError **error)
{
    g_autoptr(GPtrArray) parts = read_all(paths, error);
    if (!parts || !check_agreement(parts, paths, error))
        return NULL;
    g_autoptr(GError) gap = NULL;
    Result *result = results_merge(parts, SEVERITY_ERROR, &gap);
    *complete = !gap;
    return result;
}

static bool same_run(const GPtrArray *group, const Result *result)
{
    FOR_EACH (const Result, member, group) {
        if (!member->shards || member->shards != result->shards || !results_agree(member, result) ||
            member->origin.workflow_run != result->origin.workflow_run)
            return false;
    }
    return true;
}

static GPtrArray *group_for(GPtrArray *groups, const Result *result)
{
    FOR_EACH (GPtrArray, group, groups) {
        if (same_run(group, result))
            return group;
    }
    GPtrArray *group = g_ptr_array_new();
    g_ptr_array_add(groups, group);
    return group;
}

GPtrArray *results_load_runs(char *const *paths, GError **error)
{
    g_autoptr(GPtrArray) parts = read_all(paths, error);
    if (!parts)
        return NULL;
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    FOR_EACH (Result, part, parts)
        g_ptr_array_add(group_for(groups, part), part);

    g_autoptr(GPtrArray) runs = record_list_new();
    FOR_EACH (const GPtrArray, group, groups) {
        g_autoptr(GError) gap = NULL;
        g_ptr_array_add(runs, results_merge(group, SEVERITY_ERROR, &gap));
        guint first = 0;
        if (gap && g_ptr_array_find(parts, group->pdata[0], &first)) {
            fail(error, "the run in %s: %s", paths[first], gap->message);
            return NULL;
        }
    }
    return g_steal_pointer(&runs);
}
