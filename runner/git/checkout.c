/* A side's tree, and each submodule in it, is a repository of its own with a detached HEAD and the
 * user's tags, so that a build can ask git what it is building. It holds no objects, no credentials
 * and no path to itself, so it can be moved. */
#include "runner/git/internal.h"

#include "runner/process/cancel.h"
#include "util/list.h"
#include "util/own.h"
#include "util/text.h"

typedef struct {
    Repository *repository;
    const git_oid *commit;
    git_tree *tree;
    char *const *patterns; /* the files that are as `overlaid` has them */
    git_tree *overlaid;    /* NULL if it has none of them */
    const char *folder;
} Checkout;

static bool check_out(const Checkout *checkout, GError **error);

static bool is_overlaid(const Checkout *checkout, const char *path)
{
    g_autofree char *whole = g_strconcat(checkout->repository->prefix, path, NULL);
    return path_matches(checkout->patterns, whole);
}

static bool apply_overlay(const Checkout *checkout, git_index *index, GError **error)
{
    g_autoptr(git_diff) diff =
        tree_diff(checkout->repository, checkout->tree, checkout->overlaid, error);
    if (!diff)
        return false;
    for (size_t i = 0; i < git_diff_num_deltas(diff); i++) {
        const git_diff_file *file = &git_diff_get_delta(diff, i)->new_file;
        git_index_entry entry = {.path = file->path, .id = file->id, .mode = file->mode};
        if (is_overlaid(checkout, file->path) &&
            !succeeds(file->mode ? git_index_add(index, &entry)
                                 : git_index_remove_bypath(index, file->path),
                      error))
            return false;
    }
    return true;
}

/* Looking up each file's attributes doubles the time of a checkout, and on Linux few of them change
 * a file. So they are looked up only if a .gitattributes mentions one that does. */
static bool attributes_mention(Repository *repository, git_index *index, const char *word)
{
    for (size_t i = 0; i < git_index_entrycount(index); i++) {
        const git_index_entry *entry = git_index_get_byindex(index, i);
        g_autoptr(git_blob) blob = NULL;
        if (g_str_has_suffix(entry->path, ".gitattributes") &&
            git_blob_lookup(&blob, repository->own, &entry->id) == 0 &&
            memmem(git_blob_rawcontent(blob), git_blob_rawsize(blob), word, strlen(word)))
            return true;
    }
    return false;
}

static bool write_files(Repository *repository, git_repository *git, git_index *index,
                        GError **error)
{
    git_checkout_options options = GIT_CHECKOUT_OPTIONS_INIT;
    options.checkout_strategy = GIT_CHECKOUT_FORCE;
    options.disable_filters = !attributes_mention(repository, index, "crlf") &&
                              !attributes_mention(repository, index, "ident");
    return succeeds(git_checkout_index(git, index, &options), error) &&
           (!attributes_mention(repository, index, "filter=lfs") ||
            lfs_fill(repository, git, index, error));
}

static bool list_tags(git_repository *user, GString *packed, GError **error)
{
    g_autoptr(git_reference_iterator) tags = NULL;
    if (!succeeds(git_reference_iterator_glob_new(&tags, user, "refs/tags/*"), error))
        return false;
    for (git_reference *tag; git_reference_next(&tag, tags) == 0; git_reference_free(tag)) {
        if (git_reference_target(tag))
            g_string_append_printf(packed, "%s %s\n", hex(git_reference_target(tag)),
                                   git_reference_name(tag));
    }
    return true;
}

/* Tags go in one file, since a project can have thousands. */
static bool write_tags(git_repository *user, git_repository *git, GError **error)
{
    g_autoptr(GString) packed = g_string_new(NULL);
    if (!list_tags(user, packed, error))
        return false;
    g_autofree char *file = g_build_filename(git_repository_path(git), "packed-refs", NULL);
    return packed->len == 0 || own_write(file, packed->str, packed->len, error);
}

static bool write_references(const Checkout *checkout, git_repository *git, GError **error)
{
    const Repository *repository = checkout->repository;
    g_autofree char *url = repository->url ? url_without_credentials(repository->url) : NULL;
    g_autoptr(git_config) config = NULL;
    return succeeds(git_repository_set_head_detached(git, checkout->commit), error) &&
           (!repository->user || write_tags(repository->user, git, error)) &&
           succeeds(git_repository_config(&config, git), error) &&
           (!url || succeeds(git_config_set_string(config, "remote.origin.url", url), error));
}

/* What the overlay pins at `path`, if anything. */
static bool load_overlaid(const Checkout *parent, const char *path, git_tree **pinned,
                          GError **error)
{
    g_autoptr(git_tree_entry) entry = NULL;
    Repository *submodule;
    return !parent->overlaid || git_tree_entry_bypath(&entry, parent->overlaid, path) < 0 ||
           git_tree_entry_filemode(entry) != GIT_FILEMODE_COMMIT ||
           submodule_load(parent->repository, parent->overlaid, path, git_tree_entry_id(entry),
                          &submodule, pinned, error);
}

static bool check_out_submodule(const Checkout *parent, const git_index_entry *entry,
                                GError **error)
{
    g_autofree char *folder = g_build_filename(parent->folder, entry->path, NULL);
    g_autoptr(git_tree) tree = NULL;
    g_autoptr(git_tree) overlaid = NULL;
    Repository *submodule = NULL;
    git_tree *declaring = is_overlaid(parent, entry->path) ? parent->overlaid : parent->tree;
    if (!submodule_load(parent->repository, declaring, entry->path, &entry->id, &submodule, &tree,
                        error) ||
        !load_overlaid(parent, entry->path, &overlaid, error))
        return false;
    Checkout checkout = {submodule, &entry->id, tree, parent->patterns, overlaid, folder};
    return !tree || check_out(&checkout, error);
}

static bool check_out(const Checkout *checkout, GError **error)
{
    Repository *repository = checkout->repository;
    g_autoptr(git_repository) git = borrower_new(checkout->folder, false, repository->own, error);
    g_autoptr(git_index) index = NULL;
    bool written =
        git && cancel_check(error) && succeeds(git_repository_index(&index, git), error) &&
        succeeds(git_index_read_tree(index, checkout->tree), error) &&
        (!checkout->patterns || apply_overlay(checkout, index, error)) &&
        write_files(repository, git, index, error) && write_references(checkout, git, error);
    for (size_t i = 0; written && i < git_index_entrycount(index); i++) {
        const git_index_entry *entry = git_index_get_byindex(index, i);
        written = entry->mode != GIT_FILEMODE_COMMIT || check_out_submodule(checkout, entry, error);
    }
    return written;
}

static void checkout_clear(Checkout *checkout)
{
    git_tree_free(checkout->tree);
    git_tree_free(checkout->overlaid);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Checkout, checkout_clear)

static bool load_trees(Checkout *checkout, Side side, const Overlay *overlay, GError **error)
{
    Repository *repository = checkout->repository;
    git_oid overlaid = repository->sides[SIDE_HEAD].tree;
    checkout->commit = &repository->sides[side].commit;
    checkout->patterns = overlay->patterns;
    return (!overlay->commit || succeeds(git_oid_fromstr(&overlaid, overlay->commit), error)) &&
           (checkout->tree = tree_load(repository, &repository->sides[side].tree, error)) &&
           (checkout->overlaid = tree_load(repository, &overlaid, error));
}

bool repository_checkout(Repository *repository, Side side, const Overlay *overlay,
                         const char *folder, GError **error)
{
    g_auto(Checkout) checkout = {repository, .folder = folder};
    return load_trees(&checkout, side, overlay, error) && check_out(&checkout, error);
}

/* Adds the overlaid files to the text. A submodule may hold some of them, so the commit at which
 * the overlay pins it is added too. */
static bool describe_overlay(const Checkout *checkout, GString *text, GError **error)
{
    g_autoptr(git_diff) diff =
        tree_diff(checkout->repository, checkout->tree, checkout->overlaid, error);
    for (size_t i = 0; diff && i < git_diff_num_deltas(diff); i++) {
        const git_diff_file *file = &git_diff_get_delta(diff, i)->new_file;
        if (is_overlaid(checkout, file->path))
            g_string_append_printf(text, "%o %s %s\n", file->mode, hex(&file->id), file->path);
        FOR_EACH_TEXT (pattern, file->mode == GIT_FILEMODE_COMMIT ? checkout->patterns : NULL)
            g_string_append_printf(text, "%s of %s %s\n", pattern, hex(&file->id), file->path);
    }
    return diff;
}

char *repository_describe_checkout(Repository *repository, Side side, const Overlay *overlay,
                                   const char *ignored, GError **error)
{
    g_auto(Checkout) checkout = {repository};
    if (!load_trees(&checkout, side, overlay, error))
        return NULL;
    g_autoptr(GString) text = g_string_new(hex(checkout.commit));
    for (size_t i = 0; i < git_tree_entrycount(checkout.tree); i++) {
        const git_tree_entry *entry = git_tree_entry_byindex(checkout.tree, i);
        if (!g_str_equal(git_tree_entry_name(entry), ignored))
            g_string_append_printf(text, " %o %s %s\n", git_tree_entry_filemode(entry),
                                   hex(git_tree_entry_id(entry)), git_tree_entry_name(entry));
    }
    FOR_EACH_TEXT (glob, repository->chosen)
        g_string_append_printf(text, "submodules %s\n", glob);
    g_string_append(text, repository->chosen ? "and no others\n" : "");
    bool described = (!checkout.patterns || describe_overlay(&checkout, text, error)) &&
                     list_tags(repository->user, text, error);
    return described ? g_string_free(g_steal_pointer(&text), FALSE) : NULL;
}

bool checkout_overlook_edits(const char *folder, char *const *paths, GError **error)
{
    g_autoptr(git_repository) git = NULL;
    g_autoptr(git_index) index = NULL;
    if (!succeeds(git_repository_open(&git, folder), error) ||
        !succeeds(git_repository_index(&index, git), error))
        return false;
    FOR_EACH_TEXT (path, paths) {
        const git_index_entry *found = git_index_get_bypath(index, path, 0);
        if (!found)
            continue;
        git_index_entry entry = *found;
        entry.flags |= GIT_INDEX_ENTRY_VALID;
        if (!succeeds(git_index_add(index, &entry), error))
            return false;
    }
    return succeeds(git_index_write(index), error);
}
