/* The builds that are kept from run to run: one archive each, under a key that stands for all that
 * went into it. An archive is never changed, so a gate that has a link to one can read it while
 * another gate replaces or drops it. */
#pragma once

#include "runner/workspace/side_archive.h"
#include "runner/workspace/workspace.h"
#include "util/record.h"

/* An archive's label. Times are microseconds since 1970. */
typedef struct {
    gint64 began, ended;
    double seconds;   /* that a build from scratch takes */
    bool incremental; /* it started from a copy of another */
    char *patched;    /* a tracked file that it changed or removed */
    gint64 since;     /* when the build from scratch began: that other one, or this */
    char *maker;      /* the noisegate process that built from scratch */
    Facts *tools;     /* see runner/workspace/tools.h */
    char *unseen;     /* a program of the build whose tools are unknown */
    Facts *outside;   /* see runner/workspace/outside.h */
    GStrv gone;       /* see runner/workspace/side_change.h */
} BuildRecord;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(BuildRecord, record_free)

/* Which kept builds may stand in for building. */
typedef enum { REUSE_ANY, REUSE_OWN /* this command's */, REUSE_NONE } Reuse;

/* Of a build that starts now, from scratch or, if that is not NULL, from a copy of `origin`. */
BuildRecord *build_record_begin(const BuildRecord *origin);

/* Adds the tools among a list of Use. NULL is for a command whose uses are unknown. */
void build_record_note(BuildRecord *record, const SideDir *dir, const GPtrArray *uses);

char *build_record_label(const BuildRecord *record);

/* Whether this noisegate process made it, and any build that it started from. */
bool build_record_is_own(const BuildRecord *record);

/* False only if the store is unusable. `*wanted` tells whether its limit lets it keep anything. */
bool kept_builds_check(bool *wanted, GError **error);

/* Links the archive with that key to `path`, and opens it. NULL with no error if there is none, or
 * its `*record` is too old, has tools that changed, or is ruled out by `reuse`. A build with
 * unknown tools is good only for the process that made it. */
ArchiveReader *kept_builds_open(const char *key, const char *path, Reuse reuse,
                                BuildRecord **record, GError **error);

/* Links the archive at `path` into the store, in place of any with that key, if it fits. */
bool kept_builds_add(const char *key, const char *path, bool *kept, GError **error);

/* Drops them all. `*dropped` tells whether there were any. */
bool kept_builds_clear(bool *dropped, GError **error);
