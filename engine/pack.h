/* A pack is an archive of both side dirs. Its label holds all that the stages after the build would
 * otherwise ask the repository or the builds, so measuring it needs neither a checkout nor a
 * compiler. Times are microseconds since 1970. */
#pragma once

#include "gate/model/result.h"

typedef struct {
    char *config;             /* its text; base's is NULL if head's stands for it */
    GStrv artifacts, foreign; /* these four are its side dir's */
    gint64 build_began, build_ended;
} PackedSide;

typedef struct Pack {
    Origin origin;
    Comparison comparison; /* as it stood after the artifact checks */
    PackedSide sides[SIDE_COUNT];
    bool base_unconfigured;
    GStrv changed, messages, accepted, modules;
    char *workspace; /* where the sides were built; NULL if nothing was */
    gint64 packed;
} Pack;

extern const RecordType pack_type;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pack, record_free)
