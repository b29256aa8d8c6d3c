/* Keeps what base's `prepare` steps and JITs made, in the store of kept builds and by their rule.
 *
 * Each `prepare` is kept as the change that it made to the side dir. The JITs' caches are kept once
 * all rows have run, and nothing else that a benchmark leaves. The tools of a step are its own and
 * those of all the steps before it. Trouble with keeping never fails a gate. */
#pragma once

#include "runner/workspace/kept_builds.h"
#include "runner/workspace/side_dir.h"
#include "runner/workspace/tree_state.h"

#define KEEPER_JIT "compiling base at run time"

typedef struct Keeper {
    SideDir *dir;
    char *key; /* of all that the next step is known to depend on; NULL to keep nothing */
    Reuse reuse;
    Facts *archives; /* a step's activity, or KEEPER_JIT, to the path of what it made */
    GStrv earlier;   /* the steps that were reused from an earlier command */

    BuildRecord *record;   /* the tools so far */
    gint64 opened;         /* when, in microseconds since 1970 */
    gint64 oldest;         /* the same for the beginning of the oldest step that was reused */
    Facts *other_tools;    /* of the other side's warm-ups */
    TreeState *uncompiled; /* of the caches, unless they were reused */
} Keeper;

/* Sets the side dir's `keeper`. */
Keeper *keeper_new(SideDir *dir, const char *key, Reuse reuse);
void keeper_free(Keeper *keeper);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Keeper, keeper_free)

/* As side_dir_run, for any side dir. On a keeper's own, it may reuse or keep the result. */
bool keeper_prepare(SideDir *dir, Chore chore, GError **error);

/* The same for the config's top-level `prepare`, if any, with a variant's `variables` or NULL. */
bool keeper_prepare_side(SideDir *dir, const Config *config, const Facts *variables,
                         GError **error);

/* Before the first row: gives the keeper a new key, and brings back the JITs' caches. */
bool keeper_begin_rows(Keeper *keeper, const char *key, GError **error);

/* Takes in the uses of a warm-up, at any side dir. */
void keeper_note(const SideDir *dir, const GPtrArray *uses);

/* After the last row, if all went well. */
void keeper_end_rows(Keeper *keeper);

/* A tool of the other side that is newer than something that was reused, or NULL. */
const char *keeper_doubt(const Keeper *keeper);
