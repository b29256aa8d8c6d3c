/* What one run put out, and how that differs from another's. */
#pragma once

#include "config/config.h"
#include "gate/difference.h"
#include "runner/artifacts/extent.h"

typedef GPtrArray Snapshot; /* of streams and files, in the order they were added */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Snapshot, g_ptr_array_unref)

Snapshot *snapshot_new(void);

/* These borrow the bytes, until snapshot_keep. */
void snapshot_add_stream(Snapshot *snapshot, const char *name, const GString *stream);
bool snapshot_add_file(Snapshot *snapshot, const char *name, const char *path, GError **error);

/* Copies the bytes to unnamed files in `folder`, so that they outlast the run and take no memory.
 */
bool snapshot_keep(Snapshot *snapshot, const char *folder, GError **error);

/* Of a single stream or file, its own XXH128. */
char *snapshot_hash(const Snapshot *snapshot);

bool snapshot_empty(const Snapshot *snapshot);

/* The first difference, as in gate/difference.h, or NULL. */
char *snapshot_difference(const Snapshot *a, const Snapshot *b, const char *const labels[2],
                          Tolerance tolerance, Deviation *largest);
