#include "util/own.h"

#include "util/list.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define SMALL_FOLDER 300
#define FOLDER_FLAGS (O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DIR, closedir)

static GStrv claimed;

/* A name in an open folder of ours. */
typedef struct {
    Descriptor folder;
    char *name;
    bool missing; /* why there is no `folder`: it does not exist */
} Place;

static void place_clear(Place *place)
{
    descriptor_close(&place->folder);
    g_free(place->name);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Place, place_clear)

char *own_claim(const char *folder, GError **error)
{
    if (!folder_make(folder, error))
        return NULL;
    char *real = realpath(folder, NULL);
    if (real)
        strv_add_once(&claimed, real);
    else
        fail_errno(error, "cannot open %s", folder);
    return real;
}

char *own_temporary(GError **error)
{
    g_autofree char *folder = g_dir_make_tmp("noisegate-XXXXXX", error);
    return folder ? own_claim(folder, error) : NULL;
}

/* Device numbers do not show a bind mount. A rename does: Linux refuses one across mounts with
 * EXDEV before it looks at the names. Renaming "." always fails, so nothing is changed. */
static bool same_mount(Descriptor one, Descriptor other)
{
    return renameat(one, ".", other, ".") != 0 && errno != EXDEV;
}

/* Moves `place` into its folder `name`, which `path` lies below. */
static bool descend(Place *place, const char *name, bool make, const char *path, GError **error)
{
    g_auto(Descriptor) outer = g_steal_fd(&place->folder);
    g_auto(Descriptor) inner = openat(outer, name, O_PATH | FOLDER_FLAGS);
    if (inner < 0 && errno == ENOENT && make &&
        (mkdirat(outer, name, 0777) == 0 || errno == EEXIST))
        inner = openat(outer, name, O_PATH | FOLDER_FLAGS);
    place->missing = inner < 0 && errno == ENOENT;
    if (inner < 0 && errno != ENOTDIR)
        return fail_errno(error, "cannot reach %s", path);
    if (inner < 0 || !same_mount(outer, inner))
        return fail(error, "%s is not noisegate's to change: `%s` is %s", path, name,
                    inner < 0 ? "a symbolic link or a file" : "a mount");
    place->folder = g_steal_fd(&inner);
    return true;
}

static const char *claim_over(const char *path)
{
    FOR_EACH_TEXT (root, claimed) {
        if (path_below(root, path))
            return root;
    }
    return NULL;
}

/* On failure, the place's `folder` is -1. */
static Place find(const char *path, bool make, GError **error)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_autofree char *parent = g_path_get_dirname(whole);
    Place place = {-1, g_path_get_basename(whole)};
    const char *root = strv_has(claimed, whole) ? parent : claim_over(parent);
    if (!root) {
        fail(error, "%s is not in a folder of noisegate's own", path);
        return place;
    }
    if ((place.folder = open(root, O_PATH | FOLDER_FLAGS)) < 0)
        fail_errno(error, "cannot open %s", root);
    g_auto(GStrv) names = g_strsplit(path_below(root, parent), "/", -1);
    for (GStrv name = names; *name && place.folder >= 0; name++)
        descend(&place, *name, make, path, error);
    return place;
}

bool own_reaches(const char *path)
{
    g_auto(Place) place = find(path, false, NULL);
    return place.folder >= 0;
}

bool own_folder(const char *path, GError **error)
{
    g_auto(Place) place = find(path, true, error);
    return place.folder >= 0 && descend(&place, place.name, true, path, error);
}

static Descriptor create(Descriptor folder, const char *name, mode_t mode)
{
    bool vacant = unlinkat(folder, name, 0) == 0 || errno == ENOENT;
    return vacant ? openat(folder, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode) : -1;
}

Descriptor own_create(const char *path, mode_t mode, GError **error)
{
    g_auto(Place) place = find(path, true, error);
    Descriptor file = place.folder < 0 ? -1 : create(place.folder, place.name, mode);
    if (place.folder >= 0 && file < 0)
        fail_errno(error, "cannot write %s", path);
    return file;
}

bool own_write(const char *path, const char *bytes, size_t length, GError **error)
{
    g_auto(Place) place = find(path, true, error);
    if (place.folder < 0)
        return false;
    g_autofree char *partial = g_strdup_printf(".noisegate-%08x", g_random_int());
    g_auto(Descriptor) file = create(place.folder, partial, 0666);
    if (file >= 0 && descriptor_write(file, bytes, length) &&
        renameat(place.folder, partial, place.folder, place.name) == 0)
        return true;
    fail_errno(error, "cannot write %s", path);
    unlinkat(place.folder, partial, 0);
    return false;
}

Descriptor own_lock_file(const char *path, GError **error)
{
    g_auto(Place) place = find(path, true, error);
    if (place.folder < 0)
        return -1;
    Descriptor file =
        openat(place.folder, place.name, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (file < 0)
        fail_errno(error, "cannot create %s", path);
    return file;
}

Descriptor own_pipe(const char *path, GError **error)
{
    g_auto(Place) place = find(path, true, error);
    if (place.folder < 0)
        return -1;
    Descriptor pipe = -1;
    if (mkfifoat(place.folder, place.name, 0600) == 0)
        pipe = openat(place.folder, place.name, O_RDWR | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
    if (pipe < 0)
        fail_errno(error, "cannot make %s", path);
    return pipe;
}

bool own_symlink(const char *target, const char *path, GError **error)
{
    g_auto(Place) place = find(path, true, error);
    return place.folder >= 0 && (symlinkat(target, place.folder, place.name) == 0 ||
                                 fail_errno(error, "cannot link %s to %s", path, target));
}

bool own_link(const char *from, const char *to, GError **error)
{
    g_auto(Place) old = find(from, false, error);
    if (old.folder < 0)
        return false;
    g_auto(Place) new = find(to, true, error);
    return new.folder >= 0 && (linkat(old.folder, old.name, new.folder, new.name, 0) == 0 ||
                               fail_errno(error, "cannot link %s to %s", to, from));
}

static bool move(const char *from, const char *to, guint flags, GError **error)
{
    g_auto(Place) old = find(from, false, error);
    if (old.folder < 0)
        return false;
    g_auto(Place) new = find(to, false, error);
    return new.folder >= 0 && (renameat2(old.folder, old.name, new.folder, new.name, flags) == 0 ||
                               fail_errno(error, "cannot move %s to %s", from, to));
}

bool own_move(const char *from, const char *to, GError **error)
{
    return move(from, to, 0, error);
}

bool own_exchange(const char *one, const char *other, GError **error)
{
    return move(one, other, RENAME_EXCHANGE, error);
}

bool own_set_times(const char *path, struct timespec accessed, struct timespec modified,
                   GError **error)
{
    g_auto(Place) place = find(path, false, error);
    const struct timespec times[] = {accessed, modified};
    return place.folder >= 0 &&
           (utimensat(place.folder, place.name, times, AT_SYMLINK_NOFOLLOW) == 0 ||
            fail_errno(error, "cannot set the times of %s", path));
}

bool own_set_folder_mode(const char *path, mode_t mode, GError **error)
{
    g_auto(Place) place = find(path, false, error);
    return place.folder >= 0 && descend(&place, place.name, false, path, error) &&
           (fchmodat(place.folder, ".", mode, 0) == 0 ||
            fail_errno(error, "cannot set the mode of %s", path));
}

typedef struct {
    bool (*proceed)(GError **);
    guint visited;
    bool stopped;
    GError *failure; /* the first */
} Removal;

static void remove_entry(Removal *removal, Descriptor folder, const char *name, const char *path);

static bool empty_folder(Removal *removal, Descriptor parent, const char *name, const char *path)
{
    fchmodat(parent, name, S_IRWXU, 0); /* Go and Bazel leave read-only folders */
    Descriptor folder = openat(parent, name, O_RDONLY | FOLDER_FLAGS);
    g_autoptr(DIR) entries = folder < 0 ? NULL : fdopendir(folder);
    for (struct dirent *entry; entries && !removal->stopped && (entry = readdir(entries));) {
        g_autofree char *inner = g_build_filename(path, entry->d_name, NULL);
        if (!g_str_equal(entry->d_name, ".") && !g_str_equal(entry->d_name, ".."))
            remove_entry(removal, folder, entry->d_name, inner);
    }
    return entries;
}

/* A folder is entered only if removing it has failed because it is not empty. A mount point fails
 * as busy, so none is entered. */
static void remove_entry(Removal *removal, Descriptor folder, const char *name, const char *path)
{
    removal->stopped = removal->proceed && ++removal->visited > SMALL_FOLDER &&
                       !removal->proceed(removal->failure ? NULL : &removal->failure);
    if (removal->stopped || unlinkat(folder, name, 0) == 0 ||
        (errno == EISDIR && unlinkat(folder, name, AT_REMOVEDIR) == 0) ||
        (errno == ENOTEMPTY && empty_folder(removal, folder, name, path) &&
         unlinkat(folder, name, AT_REMOVEDIR) == 0) ||
        errno == ENOENT || removal->failure)
        return;
    if (errno == EBUSY)
        fail(&removal->failure, "%s is in use as a mount point; unmount it", path);
    else
        fail_errno(&removal->failure, "cannot remove %s", path);
}

bool own_remove_while(const char *path, bool (*proceed)(GError **), GError **error)
{
    Removal removal = {proceed};
    g_auto(Place) place = find(path, false, &removal.failure);
    if (place.folder >= 0)
        remove_entry(&removal, place.folder, place.name, path);
    else if (place.missing)
        g_clear_error(&removal.failure);
    if (!removal.failure)
        return true;
    g_propagate_error(error, removal.failure);
    return false;
}

bool own_remove(const char *path, GError **error)
{
    return own_remove_while(path, NULL, error);
}
