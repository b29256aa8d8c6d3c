/* What a program logged during one run, and nothing from before it. */
#pragma once

#include "runner/measure/probe.h"

/* Both streams of a service, in the execution's scratch folder. */
#define SERVICE_LOG "service.log"

/* The process's own two streams, decoded. */
GString *logs_streams(const Execution *execution);

/* Waits for the service's log and the phases' to stop changing, for a server may log a request
 * after it has answered. */
void logs_await_quiet(const Execution *execution);

/* How far a file had got. All zeros if there was none. */
typedef struct {
    guint64 inode;
    goffset size;
    gint64 modified, changed; /* nanoseconds: of its content, and of anything about it */
    guint landmark;           /* a hash of its last bytes */
} LogMark;
LogMark log_mark(const char *path);

/* What was added to a file since `old`, which may be NULL, or all of it if it was written anew.
 * Its size is added to `total`, which has a limit. */
GString *log_gained(const char *path, const LogMark *old, size_t *total, GError **error);

/* Remembers how far each file that matches a glob had got. */
typedef struct LogWatch LogWatch;
LogWatch *log_watch_new(const char *root, const char *glob);
void log_watch_free(LogWatch *watch);

/* Appends to `text`, decoded, what each of the files has gained. */
bool log_watch_read(const LogWatch *watch, GString *text, GError **error);

/* A watch for each different `log:` of the benchmark's phases, by that glob. */
GHashTable *logs_watch_phases(const Execution *execution);
