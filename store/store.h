/* The results database: one SQLite file, which any number of processes may use at once.
 *
 * Every write is one transaction, so a run is there whole or not at all. A file that is damaged, is
 * another program's or has a newer schema is refused and left as it was. Errors name the file.
 *
 * A file with an older schema is upgraded when it is opened for writing. A reader leaves it as it
 * is, and reads a temporary copy that it has upgraded. */
#pragma once

#include "gate/history/series.h"
#include "gate/model/result.h"

typedef struct Store Store;

typedef enum {
    STORE_READ,   /* the file must exist */
    STORE_BACKUP, /* likewise, in whatever schema it has: only for store_backup */
    STORE_UPDATE, /* it must exist, and may be written */
    STORE_WRITE,  /* the file and its folders are made if need be */
} StoreAccess;

/* Asked now and then while another process holds the file: whether to go on waiting. */
typedef bool StorePatience(void);

/* `patience` may be NULL. No wait is longer than 10 minutes. */
Store *store_open(const char *path, StoreAccess access, StorePatience *patience, GError **error);
void store_close(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_close)

/* The run as it was saved, less any samples that were pruned. `id` is that of a listed run or of
 * one of its shards, and may be a unique prefix. */
Result *store_load(Store *store, const char *id, GError **error);

/* Zero and NULL let everything through. */
typedef struct {
    const char *search; /* "#12", or part of the note, head's subject or a reason for accepting */
    const char *commit; /* the start of head's id */
    const char *project, *branch, *machine;
    const char *verdict; /* a run's, or "accepted" */
    Window window;       /* of the run's time, and of head's position */
    guint most;
} RunFilter;

/* A run as lists have it. Shards are stored one by one, and are listed and loaded as one run. */
typedef struct {
    char *id;
    char *project;      /* as its series have it; may be NULL */
    GStrv parts;        /* the ids that it is stored under */
    RunVerdict verdict; /* the worst of theirs */
} ListedRun;

/* A list of ListedRun, newest first. */
GPtrArray *store_runs(Store *store, const RunFilter *filter, GError **error);

typedef enum { LOAD_OUTLINE /* without samples */, LOAD_WHOLE } LoadDepth;
Result *store_load_listed(Store *store, const ListedRun *run, LoadDepth depth, GError **error);

/* From the name of each project that `wanted` names, or of all, to its web page or "". */
Facts *store_projects(Store *store, const char *wanted, GError **error);

/* Sets the place of a commit in the history, or 0 if the id names none or several. Either
 * id may be an abbreviation of the other. */
bool store_position(Store *store, const char *commit, gint64 *position, GError **error);

/* A consistent copy, even while others write. It appears at `path`, which must be free, only once
 * it is complete. */
bool store_backup(Store *store, const char *path, GError **error);

/* Drops the raw samples of runs from before `time`, and counts them. All else stays. */
bool store_prune(Store *store, gint64 time, bool dry_run, gint64 *samples, GError **error);

/* Drops every finding's detail, which is where logs are kept, and counts them. Masks the secrets in
 * what remains, and leaves no trace of either in the file. */
bool store_scrub(Store *store, bool dry_run, gint64 *logs, GError **error);
