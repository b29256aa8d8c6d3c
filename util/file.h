/* Files: reads that have a cap, writes that are whole or absent, and walks that follow no link. */
#pragma once

#include "util/error.h"

#include <fts.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>

#define MEBIBYTE ((size_t)1 << 20)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FTS, fts_close)

/* The file's bytes, or an error if there are more than `limit`. "-" is standard input. */
GString *file_read(const char *path, size_t limit, GError **error);

/* For a path that the user named, as far as util/outputs.h allows. Replaces a regular file in one
 * step, and writes through a link, pipe or device. "-" is standard output. Missing parent folders
 * are made. */
bool file_write(const char *path, const char *bytes, size_t length, GError **error);

bool folder_make(const char *path, GError **error);

/* The part of `path` below `folder`: "" for the folder itself, and NULL if it lies elsewhere. Both
 * are canonical. */
const char *path_below(const char *folder, const char *path);

/* `path` with the symbolic links among its folders followed, as far as those folders exist. */
char *path_resolve_folders(const char *path);

static inline gint64 file_nanoseconds(struct timespec time)
{
    return time.tv_sec * G_GINT64_CONSTANT(1000000000) + time.tv_nsec;
}

/* File times move in ticks of some milliseconds. Waits until a file that is written next gets a
 * later time than any written so far. */
void file_await_tick(void);

/* Called for everything but folders, in name order. `relative` is the tail of `path` below the
 * root, and is empty when the root is itself a file. False stops the walk. */
typedef bool FileVisitor(const char *path, const char *relative, const struct stat *status,
                         void *data, GError **error);
bool file_walk(const char *root, FileVisitor *visit, void *data, GError **error);

/* What a shell pattern names below `root`, as sorted paths relative to it. A "**" folder stands for
 * any depth, outside hidden folders. */
GStrv file_glob(const char *root, const char *pattern);

/* For `g_auto(Descriptor) fd = open(...)`. */
typedef int Descriptor;
void descriptor_close(Descriptor *fd);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Descriptor, descriptor_close)

/* Writes all of the bytes, or sets errno. */
bool descriptor_write(Descriptor fd, const void *bytes, size_t length);

/* Whether one of them is ready. Only that or a signal ends the wait before `seconds`. */
bool descriptors_wait(struct pollfd *waits, size_t count, double seconds);

/* file_write in pieces, for what is too large for memory. A draft that is cleared before it is
 * finished leaves a regular file at `path` as it was. */
typedef struct {
    const char *path;
    Descriptor file;
    char *partial; /* the temporary name of `file`; NULL if it is written through */
} Draft;

bool draft_open(Draft *draft, const char *path, GError **error);
bool draft_write(Draft *draft, const char *bytes, size_t length, GError **error);
bool draft_finish(Draft *draft, GError **error);
void draft_clear(Draft *draft);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Draft, draft_clear)
