/* The files that this command was told to write. A user who forgets that `--json` takes a path, or
 * who mixes up two paths, must not lose a file. So an output never replaces a database, a file that
 * the command reads, or a file of another kind than its own. */
#pragma once

#include "util/error.h"

typedef struct {
    const char *name;   /* "json": the option, and the extension of such files */
    const char *starts; /* a regular expression for how their text begins */
} OutputKind;

/* Fails, before any work is done, if `path` holds something that it would be wrong to replace. */
bool outputs_declare(const char *path, const OutputKind *kind, GError **error);

/* Call this before reading a user's file. If that is also an output, this fails, and so does any
 * later attempt to write it. */
bool outputs_note_read(const char *path, GError **error);

/* Whether `path` may be written now. */
bool outputs_allow(const char *path, GError **error);

/* Whether it is a regular file of SQLite's. */
bool file_is_database(const char *path);

/* Whether two paths lead to one regular file or, where it is missing, are spelled alike. */
bool file_is_same(const char *one, const char *other);
