/* Copies of the user's files, which are made once and kept while their originals are unchanged. An
 * original is only ever opened for reading.
 *
 * Builds and benchmarks get hard links to a copy, and can write to it. Any write moves a file's
 * ctime, which no program can set back. So a copy is trusted while it has the ctime at which it was
 * last known to be good. Making or removing a link moves that time too, so a copy whose ctime has
 * moved is hashed again before it is called damaged. */
#pragma once

#include "runner/artifacts/digest.h"
#include "runner/workspace/workspace.h"

typedef struct Copies Copies;
typedef struct Copy Copy;

Copies *copies_new(void);

/* Plans a copy of the file. Two paths to one file share a copy. */
Copy *copies_add(Copies *copies, const char *original, GError **error);

/* Makes the planned copies that no earlier run has left. They last as long as the workspace. */
bool copies_make(Copies *copies, Workspace *workspace, GError **error);

/* The XXH128 of its bytes, and their number. */
Digest copy_digest(const Copy *copy);
guint64 copy_size(const Copy *copy);

bool copy_link(Copy *copy, const char *path, GError **error);
bool copy_is_at(const Copy *copy, const char *path);

/* Sets `*damaged` if its bytes, mode or modification time are no longer the original's. */
bool copy_check(Copy *copy, bool *damaged, GError **error);

/* Once the workspace is gone: drops the copies that copy_check found damaged, and notes that the
 * others are good. Without this, the next run hashes them. */
void copies_close(Copies *copies);
