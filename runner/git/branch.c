/* The default branch, and where work left it. */
#include "runner/git/internal.h"

#include "util/list.h"
#include "util/log.h"

/* The commits that the branch points to, locally and on each remote. A fork's `upstream` or an
 * unpushed local branch may be ahead of the origin. */
static GStrv tips_of(const Repository *repository, const char *branch)
{
    g_autofree char *escaped = g_regex_escape_string(branch, -1);
    g_autofree char *pattern = g_strdup_printf("^refs/(heads|remotes/[^/]+)/%s$", escaped);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(git_reference_iterator) references = NULL;
    GStrv tips = NULL;
    if (git_reference_iterator_new(&references, repository->user) < 0)
        return NULL;
    git_oid id;
    for (const char *name; git_reference_next_name(&name, references) == 0;) {
        if (g_regex_match(regex, name, 0, NULL) &&
            git_reference_name_to_id(&id, repository->user, name) == 0)
            strv_add_once(&tips, hex(&id));
    }
    return tips;
}

static char *only_branch(const Repository *repository)
{
    g_autoptr(git_reference_iterator) branches = NULL;
    const char *name;
    if (git_reference_iterator_glob_new(&branches, repository->user, "refs/heads/*") < 0 ||
        git_reference_next_name(&name, branches) < 0)
        return NULL;
    g_autofree char *first = g_strdup(name + strlen("refs/heads/"));
    return git_reference_next_name(&name, branches) < 0 ? g_steal_pointer(&first) : NULL;
}

char *repository_default_branch(const Repository *repository)
{
    static const char remote[] = "refs/remotes/origin/";
    g_autoptr(git_reference) head = NULL;
    git_reference_lookup(&head, repository->user, "refs/remotes/origin/HEAD");
    const char *target = head ? git_reference_symbolic_target(head) : NULL;
    const char *declared =
        target && g_str_has_prefix(target, remote) ? target + strlen(remote) : NULL;

    g_autofree char *configured = setting_get(repository->user, "init.defaultBranch");
    const char *candidates[] = {declared, "main", "master", configured, "trunk", "develop"};
    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++) {
        g_auto(GStrv) tips = candidates[i] ? tips_of(repository, candidates[i]) : NULL;
        if (tips)
            return g_strdup(candidates[i]);
    }
    /* With an origin, a lone branch may be all that was cloned. */
    return repository->url ? NULL : only_branch(repository);
}

/* Adds the origin's present tip if fetching is allowed. A CI runner may keep its clone from job to
 * job, so what the clone knows of the origin may be old. */
static GStrv current_tips(Repository *repository, const char *branch, GError **error)
{
    g_auto(GStrv) tips = tips_of(repository, branch);
    if (!repository->fetch_commits) {
        if (!tips)
            fail(error, "this clone has no branch %s; run `git fetch origin %s:%s`", branch, branch,
                 branch);
        return g_steal_pointer(&tips);
    }
    g_autofree char *name = g_strconcat("refs/heads/", branch, NULL);
    g_autoptr(GError) failure = NULL;
    git_oid fetched;
    if (fetch_ref(repository, name, &fetched, &failure))
        strv_add_once(&tips, hex(&fetched));
    else if (tips && !error_is(failure, ERROR_CANCELLED))
        log_line("warning: the clone's %s may be out of date: %s", branch, failure->message);
    else
        return g_propagate_error(error, g_steal_pointer(&failure)), NULL;
    return g_steal_pointer(&tips);
}

char *repository_merge_base(Repository *repository, const char *branch, const char *commit,
                            GError **error)
{
    g_auto(GStrv) tips = current_tips(repository, branch, error);
    char *shared = NULL;
    if (tips && repository_shared_commit(repository, tips, commit, &shared, error) && !shared)
        fail(error, "commit %.12s has no history in common with %s", commit, branch);
    return shared;
}
