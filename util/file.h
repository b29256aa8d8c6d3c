/* Files: reads that have a cap, writes that are whole or absent, and walks that follow no link. */
#pragma once

#include "util/error.h"

#include <sys/stat.h>

#define MEBIBYTE ((size_t)1 << 20)

/* The file's bytes, or an error if there are more than `limit`. "-" is standard input. */
GString *file_read(const char *path, size_t limit, GError **error);

/* Replaces a regular file in one step, and writes through a pipe or device. "-" is standard
 * output. Missing parent folders are made. */
bool file_write(const char *path, const char *bytes, size_t length, GError **error);

bool folder_make(const char *path, GError **error);

/* Removes a file or a whole folder, read-only parts included. A missing one is fine. */
bool file_remove(const char *path, GError **error);

/* The same, but it fails once `proceed` does, which a small folder never asks. */
bool file_remove_while(const char *path, bool (*proceed)(GError **), GError **error);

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
