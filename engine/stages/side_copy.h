/* A side dir to and from an archive. Inputs are left out, and linked afresh. */
#pragma once

#include "engine/stages.h"
#include "runner/workspace/side_archive.h"

bool side_copy_save(const Pipeline *pipeline, const SideDir *dir, ArchiveWriter *archive,
                    GError **error);

/* The same into an archive of its own, at `path` in the workspace. */
bool side_copy_write(const Pipeline *pipeline, const SideDir *dir, const char *path,
                     const char *label, GError **error);

/* Fills a side dir from open_side. */
bool side_copy_restore(Pipeline *pipeline, SideDir *dir, ArchiveReader *archive, GError **error);

/* A new side dir with a side as its build's archive has it or, without one, as it is now. */
SideDir *side_copy_open(Pipeline *pipeline, const char *name, Side side, GError **error);

/* Lays the build in the archive at `path` over a fresh checkout. The files in `newer` stay as they
 * were checked out, or absent, so they are the only ones that are newer than the build. */
bool side_copy_overlay(SideDir *dir, const char *path, char *const *newer, GError **error);

/* Adds the files in the archive at `path` to `sum`. */
bool side_copy_digest(const char *path, Digest *sum, GError **error);
