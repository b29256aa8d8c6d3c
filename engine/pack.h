/* A pack is an archive of both side dirs. Its label holds all that the stages after the build would
 * otherwise ask the repository, so measuring it needs neither a checkout nor a compiler. */
#pragma once

#include "gate/model/result.h"

typedef struct Pack {
    Origin origin;
    Comparison comparison;     /* as it stood after the artifact checks */
    char *configs[SIDE_COUNT]; /* their text; base's is NULL if head's stands for it */
    bool base_unconfigured;
    GStrv changed, messages, accepted, modules;
    GStrv artifacts[SIDE_COUNT];
    char *workspace;     /* where the sides were built; NULL if nothing was */
    char *host;          /* and on which machine */
    gint64 began, ended; /* of all its builds, in microseconds */
} Pack;

extern const RecordType pack_type;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pack, record_free)
