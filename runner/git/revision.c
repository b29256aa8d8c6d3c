/* Parents are read from the commit's own text, and ^ and ~ are followed here: where a shallow clone
 * ends, libgit2 either fails or, since 1.7, says that there are none. */
#include "runner/git/internal.h"

#include "util/list.h"
#include "util/text.h"

bool commit_parent(const git_commit *commit, guint index, git_oid *parent)
{
    const char *line = git_commit_raw_header(commit);
    for (guint i = 0; i <= index; i++) {
        line = strchr(line, '\n');
        if (!line || !g_str_has_prefix(++line, "parent "))
            return false;
    }
    return git_oid_fromstrn(parent, line + strlen("parent "), ID_LENGTH) == 0;
}

char *commit_message(const git_commit *commit)
{
    const char *message = git_commit_message(commit);
    return text_decode(message, strlen(message));
}

bool commit_missing(const Repository *repository, const git_oid *id, GError **error)
{
    if (git_repository_is_shallow(repository->own))
        return fail(error, "this shallow clone lacks commit %s; run `git fetch --unshallow`",
                    hex(id));
    return fail(error, "this repository lacks commit %s; run `git fetch origin %s`", hex(id),
                hex(id));
}

git_commit *commit_load(Repository *repository, const git_oid *id, guint depth, GError **error)
{
    git_commit *commit = NULL;
    if (!object_exists(repository, id)) {
        if (!repository->fetch_commits)
            return commit_missing(repository, id, error), NULL;
        if (!fetch_commits(repository, (char *[]){hex(id), NULL}, depth, error))
            return fail_within(error, "commit %s is not in this clone: ", hex(id)), NULL;
    }
    return succeeds(git_commit_lookup(&commit, repository->own, id), error) ? commit : NULL;
}

git_commit *commit_named(Repository *repository, const char *name, guint depth, GError **error)
{
    git_oid id;
    return succeeds(git_oid_fromstr(&id, name), error) ? commit_load(repository, &id, depth, error)
                                                       : NULL;
}

bool commit_from_tree(Repository *repository, const git_oid *tree, git_oid *commit, GError **error)
{
    g_autoptr(git_signature) author = NULL;
    g_autoptr(git_tree) files = NULL;
    return succeeds(git_signature_new(&author, "noisegate", "noisegate@invalid", 0, 0), error) &&
           succeeds(git_tree_lookup(&files, repository->own, tree), error) &&
           succeeds(git_commit_create_v(commit, repository->own, NULL, author, author, NULL,
                                        "Uncommitted work\n", files, 0),
                    error);
}

/* "main" for refs/heads/main and refs/remotes/origin/main; NULL for a tag or a detached HEAD. */
static char *branch_name(const git_reference *reference)
{
    g_autoptr(git_reference) direct = NULL;
    if (!reference || git_reference_resolve(&direct, reference) < 0)
        return NULL;
    const char *name = git_reference_shorthand(direct);
    if (git_reference_is_remote(direct) && strchr(name, '/'))
        return g_strdup(strchr(name, '/') + 1);
    return git_reference_is_branch(direct) ? g_strdup(name) : NULL;
}

/* Returns libgit2's status. */
static int find_locally(Repository *repository, const char *name, git_oid *id, char **branch)
{
    g_autoptr(git_object) object = NULL;
    g_autoptr(git_object) commit = NULL;
    g_autoptr(git_reference) reference = NULL;
    int status = git_revparse_ext(&object, &reference, repository->user, name);
    if (status < 0 || (status = git_object_peel(&commit, object, GIT_OBJECT_COMMIT)) < 0)
        return status;
    *id = *git_object_id(commit);
    *branch = branch_name(reference);
    return 0;
}

static bool find_plain(Repository *repository, const char *name, git_oid *id, char **branch,
                       GError **error)
{
    int status = find_locally(repository, name, id, branch);
    if (status == 0)
        return true;
    g_autofree char *remote = g_strconcat("refs/remotes/origin/", name, NULL);
    if (strlen(name) == ID_LENGTH && git_oid_fromstr(id, name) == 0)
        return true;
    if (g_str_equal(name, "HEAD"))
        return fail(error, "HEAD has no commit yet");
    if (find_locally(repository, remote, id, branch) == 0)
        return true;
    if (!repository->fetch_commits || !git_reference_is_valid_name(remote))
        return fail(error, "%s",
                    status == GIT_EAMBIGUOUS && strlen(name) >= GIT_OID_MINPREFIXLEN
                        ? "it is ambiguous: give more digits"
                        : "no commit has that name");

    git_oid fetched;
    const char *there = name + (g_str_has_prefix(name, "origin/") ? strlen("origin/") : 0);
    return fetch_ref(repository, there, &fetched, error) &&
           (find_locally(repository, hex(&fetched), id, branch) == 0 ||
            fail(error, "it is not a commit"));
}

/* Moves `id` to its parent number `index`, `generations` times over. */
static bool ascend(Repository *repository, git_oid *id, guint index, guint generations,
                   GError **error)
{
    for (; generations > 0; generations--) {
        g_autoptr(git_commit) commit = commit_load(repository, id, generations + 1, error);
        if (!commit)
            return false;
        if (!commit_parent(commit, index, id))
            return fail(error, "commit %.12s has no %sparent", hex(id), index ? "such " : "");
    }
    return true;
}

static bool find(Repository *repository, const char *name, git_oid *id, char **branch,
                 GError **error)
{
    size_t end = strlen(name);
    while (end > 0 && g_ascii_isdigit(name[end - 1]))
        end--;
    if (end < 2 || !strchr("^~", name[end - 1]))
        return find_plain(repository, name, id, branch, error);

    g_autofree char *stem = g_strndup(name, end - 1);
    g_autofree char *stem_branch = NULL;
    guint number = name[end] ? MIN(strtoul(name + end, NULL, 10), G_MAXINT) : 1;
    return find(repository, stem, id, &stem_branch, error) &&
           (name[end - 1] == '~' ? ascend(repository, id, 0, number, error)
                                 : ascend(repository, id, number - 1, number > 0, error));
}

bool repository_resolve(Repository *repository, const char *name, Revision *revision,
                        GError **error)
{
    git_oid id, parent;
    g_autofree char *branch = NULL;
    g_autoptr(git_commit) commit =
        find(repository, name, &id, &branch, error) ? commit_load(repository, &id, 1, error) : NULL;
    if (!commit)
        return fail_within(error, "unknown revision `%s`: ", name);

    g_autofree char *message = commit_message(commit);
    g_autoptr(Revision) found = record_new(&revision_type);
    found->commit = g_strdup(hex(&id));
    found->time = git_commit_time(commit);
    found->branch = g_steal_pointer(&branch);
    found->subject = g_strndup(message, strcspn(message, "\n"));
    for (guint i = 0; commit_parent(commit, i, &parent); i++)
        strv_add(&found->parents, hex(&parent));
    record_assign(&revision_type, revision, found);
    return true;
}
