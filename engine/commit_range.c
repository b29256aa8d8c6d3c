#include "engine/commit_range.h"

#include "util/list.h"

const char *commit_range_parent(Repository *repository, const Revision *revision,
                                const char *oldest, GError **error)
{
    FOR_EACH_TEXT (parent, revision->parents) {
        bool leads = !parent_at[1]; /* the last parent has to, if no other does */
        if (!leads && !repository_is_ancestor(repository, oldest, parent, &leads, error))
            return NULL;
        if (leads)
            return parent;
    }
    fail(error, "the history ends at %.12s, before it reaches %.12s", revision->commit, oldest);
    return NULL;
}

static GPtrArray *walk_back(Repository *repository, const char *oldest, const Revision *newest,
                            GError **error)
{
    g_autoptr(GPtrArray) line = record_list_new();
    Revision *revision = record_copy(newest);
    g_ptr_array_add(line, revision);
    while (!g_str_equal(revision->commit, oldest)) {
        const char *parent = commit_range_parent(repository, revision, oldest, error);
        revision = record_new(&revision_type);
        g_ptr_array_insert(line, 0, revision);
        if (!parent || !repository_resolve(repository, parent, revision, error))
            return NULL;
    }
    return g_steal_pointer(&line);
}

GPtrArray *commit_range(Repository *repository, const char *oldest, const char *newest,
                        GError **error)
{
    g_autoptr(Revision) start = record_new(&revision_type);
    g_autoptr(Revision) end = record_new(&revision_type);
    bool ordered;
    if (!repository_resolve(repository, oldest, start, error) ||
        !repository_resolve(repository, newest, end, error) ||
        !repository_is_ancestor(repository, start->commit, end->commit, &ordered, error))
        return NULL;
    if (ordered)
        return walk_back(repository, start->commit, end, error);
    fail(error,
         "%s is not an ancestor of %s; give the older commit first or, if they are on different "
         "branches, start from their `git merge-base`",
         oldest, newest);
    return NULL;
}
