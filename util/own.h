/* noisegate writes, links and deletes only inside its own folders, and only through this module.
 *
 * A folder is ours once it is claimed. Builds and benchmarks run inside our folders, and may leave
 * a symbolic link, a mount or a hard link to the user's files anywhere there. So every function
 * here walks down from the claimed folder one name at a time, and fails at a symbolic link or a
 * mount. A link at the end of a path is replaced or removed itself. No file that exists is ever
 * written to: it is replaced by a new one.
 *
 * Paths are absolute. A file that the user names for output goes through file_write instead. */
#pragma once

#include "util/file.h"

/* Makes `folder` if need be, and has it count as ours. Returns its path without symbolic links,
 * with which the paths given below must start. */
char *own_claim(const char *folder, GError **error);

/* A new folder for temporary files, claimed. The caller removes it. */
char *own_temporary(GError **error);

/* Whether the folder that holds `path` exists and is ours. */
bool own_reaches(const char *path);

/* These make any missing folders on the way. */
bool own_folder(const char *path, GError **error);
bool own_write(const char *path, const char *bytes, size_t length, GError **error);
bool own_symlink(const char *target, const char *path, GError **error);
bool own_link(const char *from, const char *to, GError **error);

/* A new, empty file, open for reading and writing, in place of any that is there; or -1. */
Descriptor own_create(const char *path, mode_t mode, GError **error);

/* A file to call flock on, made if it is missing; or -1. */
Descriptor own_lock_file(const char *path, GError **error);

/* A new named pipe, open at both ends and never blocking; or -1. */
Descriptor own_pipe(const char *path, GError **error);

bool own_move(const char *from, const char *to, GError **error);
bool own_exchange(const char *one, const char *other, GError **error);

/* As utimensat. Every hard link to the file shows the new times, so all of them must be ours. */
bool own_set_times(const char *path, struct timespec accessed, struct timespec modified,
                   GError **error);
#define TIME_UNCHANGED ((struct timespec){.tv_nsec = UTIME_OMIT})

bool own_set_folder_mode(const char *path, mode_t mode, GError **error);

/* Removes a file or a whole folder, read-only parts included. A missing one is fine. What cannot be
 * removed, such as a mount, is left and named in the error, and the rest still goes. */
bool own_remove(const char *path, GError **error);

/* The same, but it stops when `proceed` fails. A small folder is removed without asking it. */
bool own_remove_while(const char *path, bool (*proceed)(GError **), GError **error);
