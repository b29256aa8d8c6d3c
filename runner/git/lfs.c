/* Git LFS, which libgit2 does not know: left alone, it would check out the pointers. Content that
 * the user's clone has is copied from it, so that git-lfs is needed only to download. */
#include "runner/git/internal.h"

#include "runner/process/cancel.h"
#include "util/own.h"

#include <fcntl.h>
#include <unistd.h>

#define POINTER_LIMIT 1024

typedef struct {
    char sha256[65];
    gint64 size;
} Pointer;

static bool pointer_read(Repository *repository, const git_oid *id, Pointer *pointer)
{
    g_autoptr(git_blob) blob = NULL;
    if (git_blob_lookup(&blob, repository->own, id) < 0 || git_blob_rawsize(blob) > POINTER_LIMIT)
        return false;
    g_autofree char *text = g_strndup(git_blob_rawcontent(blob), git_blob_rawsize(blob));
    const char *oid = strstr(text, "\noid sha256:"), *size = strstr(text, "\nsize ");
    if (!g_str_has_prefix(text, "version http") || !oid || !size)
        return false;
    g_strlcpy(pointer->sha256, oid + strlen("\noid sha256:"), sizeof pointer->sha256);
    pointer->size = g_ascii_strtoll(size + strlen("\nsize "), NULL, 10);
    return strspn(pointer->sha256, "0123456789abcdef") == sizeof pointer->sha256 - 1;
}

static bool has_size(const char *file, gint64 size)
{
    struct stat status;
    return stat(file, &status) == 0 && status.st_size == size;
}

bool lfs_points_to(Repository *repository, const git_oid *blob, const char *file)
{
    Pointer pointer;
    if (!pointer_read(repository, blob, &pointer) || !has_size(file, pointer.size))
        return false;
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(file, FALSE, NULL);
    g_autoptr(GBytes) content = mapped ? g_mapped_file_get_bytes(mapped) : NULL;
    g_autofree char *sum =
        content ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, content) : NULL;
    return g_strcmp0(sum, pointer.sha256) == 0;
}

static char *stored_in(git_repository *git, const Pointer *pointer)
{
    if (!git)
        return NULL;
    const char *sum = pointer->sha256;
    g_autofree char *setting = setting_get(git, "lfs.storage");
    g_autofree char *storage =
        g_canonicalize_filename(setting ? setting : "lfs", git_repository_commondir(git));
    g_autofree char *file = g_strdup_printf("%s/objects/%.2s/%.2s/%s", storage, sum, sum + 2, sum);
    return has_size(file, pointer->size) ? g_steal_pointer(&file) : NULL;
}

static char *stored(Repository *repository, const Pointer *pointer)
{
    char *file = stored_in(repository->user, pointer);
    return file ? file : stored_in(repository->own, pointer);
}

/* git-lfs reads .lfsconfig from HEAD, whose `fetchexclude` would leave pointers behind. */
static bool download(Repository *repository, git_index *index, GError **error)
{
    git_oid tree, commit;
    const char *command[] = {
        "git", "lfs", "fetch", "--include=", "--exclude=", "origin", "HEAD", NULL};
    return succeeds(git_index_write_tree_to(&tree, index, repository->own), error) &&
           commit_from_tree(repository, &tree, &commit, error) &&
           succeeds(git_repository_set_head_detached(repository->own, &commit), error) &&
           fetch_run(repository, command, error);
}

/* Also feeds the bytes to `sum`, unless that is NULL. */
static bool copy(const char *from, const char *to, mode_t mode, GChecksum *sum, GError **error)
{
    g_auto(Descriptor) out = own_create(to, mode, error);
    g_auto(Descriptor) in = open(from, O_RDONLY | O_CLOEXEC);
    guchar block[1 << 17];
    ssize_t count = -1;
    while (out >= 0 && in >= 0 && (count = read(in, block, sizeof block)) > 0 &&
           descriptor_write(out, block, count)) {
        if (sum)
            g_checksum_update(sum, block, count);
        if (!cancel_check(error))
            return false;
    }
    return out >= 0 && (count == 0 || fail_errno(error, "cannot copy %s to %s", from, to));
}

static char *obtain(Repository *repository, git_index *index, const Pointer *pointer,
                    GError **error)
{
    char *content = stored(repository, pointer);
    if (!content && download(repository, index, error) && !(content = stored(repository, pointer)))
        fail(error, "git-lfs did not download it");
    if (!content)
        fail_within(error, "install git-lfs and run `git lfs fetch --all`: ");
    return content;
}

/* Hashing is slower than copying, so each object is hashed once, whichever sides have it. */
static bool fill(Repository *repository, git_index *index, const Pointer *pointer, const char *file,
                 mode_t mode, GError **error)
{
    g_autofree char *content = obtain(repository, index, pointer, error);
    bool known = g_hash_table_contains(repository->sound_objects, pointer->sha256);
    g_autoptr(GChecksum) sum = known ? NULL : g_checksum_new(G_CHECKSUM_SHA256);
    if (!content || !copy(content, file, mode, sum, error))
        return false;
    if (sum && !g_str_equal(g_checksum_get_string(sum), pointer->sha256))
        return fail(error, "%s does not match its hash; delete it, and run `git lfs fetch --all`",
                    content);
    g_hash_table_add(repository->sound_objects, g_strdup(pointer->sha256));
    return true;
}

static bool is_in_lfs(git_repository *checkout, const git_index_entry *entry)
{
    const char *filter = NULL;
    return S_ISREG(entry->mode) && entry->file_size <= POINTER_LIMIT &&
           git_attr_get(&filter, checkout, 0, entry->path, "filter") == 0 &&
           git_attr_value(filter) == GIT_ATTR_VALUE_STRING && g_str_equal(filter, "lfs");
}

bool lfs_fill(Repository *repository, git_repository *checkout, git_index *index, GError **error)
{
    for (size_t i = 0; i < git_index_entrycount(index); i++) {
        git_index_entry entry = *git_index_get_byindex(index, i);
        Pointer pointer;
        if (!is_in_lfs(checkout, &entry) || !pointer_read(repository, &entry.id, &pointer))
            continue;
        g_autofree char *file =
            g_build_filename(git_repository_workdir(checkout), entry.path, NULL);
        if (!fill(repository, index, &pointer, file, entry.mode & S_IXUSR ? 0777 : 0666, error))
            return fail_within(error, "%s%s is stored in LFS: ", repository->prefix, entry.path);
        /* So that a build's `git describe --dirty` takes the content for no edit. */
        entry.flags |= GIT_INDEX_ENTRY_VALID;
        if (!succeeds(git_index_add(index, &entry), error))
            return false;
    }
    return succeeds(git_index_write(index), error);
}
