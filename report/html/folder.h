/* The folder that a site is written to, which may hold an earlier build and other people's files.
 *
 * A file is the site's own only if it is signed. The mark is in each file, not in a list of them,
 * so it holds after an interrupted build and wherever the site is copied. Nothing else is ever
 * replaced or removed, and nothing is written through a symbolic link or a mount below it. */
#pragma once

#include "util/error.h"

/* Near the top of every file of a site. */
#define SITE_SIGNATURE "noisegate dashboard"

typedef struct {
    char *path;
    GHashTable *written; /* the names of this build's files */
    size_t size;         /* their bytes */
    char *claimed;       /* `path` as util/own.h knows it, once a file is written */
} SiteFolder;

void site_folder_init(SiteFolder *folder, const char *path);
void site_folder_clear(SiteFolder *folder);

/* A file name that depends only on `identity`, is safe in any file system and URL, and starts with
 * what it can of `hint`. */
char *site_file_name(const char *subfolder, const char *hint, const char *identity,
                     const char *extension);

/* Whether `name` is free, or holds a file of the site's. */
bool site_folder_check(const SiteFolder *folder, const char *name, GError **error);
bool site_folder_write(SiteFolder *folder, const char *name, const char *text, GError **error);
bool site_folder_has(const SiteFolder *folder, const char *name);

/* Removes the signed files, named by site_file_name, that this build did not write. It must have
 * written some. */
bool site_folder_sweep(const SiteFolder *folder, const char *subfolder, GError **error);
