/* Opening the user's repository, and making the one of our own that borrows its objects. */
#include "runner/git/internal.h"

#include "util/list.h"
#include "util/own.h"

#include <git2/sys/repository.h>
#include <unistd.h>

#define SHALLOW_LIMIT (64 * MEBIBYTE)

const char *libgit2_error(void)
{
    const git_error *last = git_error_last();
    return last ? last->message : "libgit2 gave no reason";
}

static void libgit2_prepare(void)
{
    /* None of these changes how objects and refs are read. */
    const char *extensions[] = {"worktreeconfig", "partialclone", "preciousobjects",
                                "relativeworktrees", "submodulepathconfig"};
    if (git_libgit2_init() > 1)
        return;
    git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, extensions, G_N_ELEMENTS(extensions));
    /* A container job is root in a workspace that the runner owns. The check protects from running
     * a repository's commands unasked, and running them is what a gate is asked to do. */
    git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0);
    /* git hashes what it receives, and not again when it reads. */
    git_libgit2_opts(GIT_OPT_ENABLE_STRICT_HASH_VERIFICATION, 0);
    /* A tree may name a blob that a partial clone has yet to fetch. */
    git_libgit2_opts(GIT_OPT_ENABLE_STRICT_OBJECT_CREATION, 0);
}

git_repository *user_repository_open(const char *folder, GError **error)
{
    libgit2_prepare();
    git_repository *git = NULL;
    int status = git_repository_open_ext(&git, folder, 0, g_getenv("GIT_CEILING_DIRECTORIES"));
    if (status == 0)
        return git;
    g_autofree char *path = g_canonicalize_filename(folder, NULL);
    if (status == GIT_ENOTFOUND)
        fail(error, "%s is not in a git repository", path);
    else if (g_regex_match_simple("objectformat|object format|refstorage", libgit2_error(), 0, 0))
        fail(error,
             "cannot open the repository at %s: %s. SHA-256 and reftable repositories are not "
             "supported; `git refs migrate --ref-format=files` converts a reftable",
             path, libgit2_error());
    else
        fail(error, "cannot open the repository at %s: %s", path, libgit2_error());
    return NULL;
}

static bool borrow(const char *git_folder, const char *lender, GError **error)
{
    g_autofree char *alternates = g_build_filename(git_folder, "objects/info/alternates", NULL);
    g_autofree char *objects = g_build_filename(lender, "objects\n", NULL);
    g_autofree char *theirs = g_build_filename(lender, "shallow", NULL);
    g_autofree char *ours = g_build_filename(git_folder, "shallow", NULL);
    if (!own_write(alternates, objects, strlen(objects), error))
        return false;
    if (access(theirs, F_OK) != 0)
        return true;
    g_autoptr(GString) boundary = file_read(theirs, SHALLOW_LIMIT, error);
    return boundary && own_write(ours, boundary->str, boundary->len, error);
}

git_repository *borrower_new(const char *folder, bool bare, git_repository *lender, GError **error)
{
    g_autoptr(git_repository) empty = NULL;
    git_repository *git = NULL;
    bool made =
        own_folder(folder, error) && succeeds(git_repository_init(&empty, folder, bare), error) &&
        (!lender || borrow(git_repository_path(empty), git_repository_commondir(lender), error)) &&
        succeeds(git_repository_open(&git, folder), error);
    return made ? git : NULL;
}

bool repository_lend(Repository *repository, const char *folder, GError **error)
{
    g_autofree char *git = g_build_filename(folder, repository->prefix, ".git", NULL);
    g_autofree char *objects = g_build_filename(git, "objects", NULL);
    if (own_reaches(objects) && !borrow(git, git_repository_commondir(repository->own), error))
        return false;
    g_autoptr(GList) submodules = g_hash_table_get_values(repository->submodules);
    for (const GList *at = submodules; at; at = at->next) {
        if (!repository_lend(at->data, folder, error))
            return false;
    }
    return true;
}

bool object_exists(const Repository *repository, const git_oid *id)
{
    g_autoptr(git_odb) objects = NULL;
    return git_repository_odb(&objects, repository->own) == 0 && git_odb_exists(objects, id);
}

static bool is_partial(git_repository *git)
{
    g_autoptr(Facts) signs =
        local_settings(git, "^(remote\\..*\\.promisor|extensions\\.partialclone)$");
    return signs->len > 0;
}

/* From here on, what libgit2 writes through the user's repository lands in ours. */
static bool redirect_objects(Repository *repository, GError **error)
{
    g_autoptr(git_odb) objects = NULL;
    return succeeds(git_repository_odb(&objects, repository->own), error) &&
           succeeds(git_repository_set_odb(repository->user, objects), error);
}

Repository *repository_new(git_repository *user, Repository *parent, const char *path,
                           GError **error)
{
    g_autoptr(Repository) repository = g_new0(Repository, 1);
    repository->user = user;
    repository->url = user ? origin_url(user) : NULL;
    repository->partial = user && is_partial(user);
    repository->root = parent ? parent->root : repository;
    repository->prefix = parent ? g_strconcat(parent->prefix, path, "/", NULL) : g_strdup("");
    repository->submodules = table_by_text((GDestroyNotify)repository_close);
    repository->sound_objects = table_by_text(NULL);
    if (!parent && !(repository->workspace = workspace_open(WORKSPACE_GIT, error)))
        return NULL;

    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA1, repository->prefix, -1);
    g_autofree char *folder = workspace_scratch(repository->root->workspace, name, error);
    repository->own = folder ? borrower_new(folder, true, user, error) : NULL;
    if (!repository->own || (user && !redirect_objects(repository, error)))
        return NULL;
    return g_steal_pointer(&repository);
}

Repository *repository_open(const char *folder, GError **error)
{
    git_repository *user = user_repository_open(folder, error);
    Repository *repository = user ? repository_new(user, NULL, NULL, error) : NULL;
    if (repository && !git_repository_is_bare(user))
        repository->directory = g_canonicalize_filename(git_repository_workdir(user), NULL);
    return repository;
}

void repository_close(Repository *repository)
{
    g_hash_table_unref(repository->submodules);
    g_hash_table_unref(repository->sound_objects);
    git_repository_free(repository->user);
    git_repository_free(repository->own);
    g_clear_pointer(&repository->workspace, workspace_close);
    g_free(repository->url);
    g_free(repository->prefix);
    g_free(repository->directory);
    g_strfreev(repository->chosen);
    g_free(repository->header);
    g_free(repository->header_url);
    g_free(repository);
}

const char *repository_directory(const Repository *repository)
{
    return repository->directory;
}

void repository_allow_fetch(Repository *repository, bool commits, const char *header,
                            const char *url)
{
    repository->fetch_commits = commits;
    repository->header = g_strdup(header);
    repository->header_url = g_strdup(url);
}
