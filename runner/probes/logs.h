/* What a program logged during one run, and nothing from before it. */
#pragma once

#include "runner/measure/probe.h"

/* Both streams of a service, in the execution's scratch folder. */
#define SERVICE_LOG "service.log"

/* The process's own two streams, decoded. An error if part of one was dropped. */
GString *logs_streams(const Execution *execution, GError **error);

/* A path or glob from the config, with the matrix's variables filled in. */
char *logs_expand(const Execution *execution, const char *path);

/* Waits for the service's log and the phases' to stop changing, for a server may log a request
 * after it has answered. */
void logs_await_quiet(const Execution *execution);

/* Remembers how far each file that matches a glob had got. */
typedef struct LogWatch LogWatch;
LogWatch *log_watch_new(const char *root, const char *glob);
void log_watch_free(LogWatch *watch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LogWatch, log_watch_free)

/* Counts only what is written from now on. */
void log_watch_reset(LogWatch *watch);

/* Appends to `text`, decoded, what the newest of the files has gained. None may have. */
bool log_watch_read(const LogWatch *watch, GString *text, GError **error);

/* A watch for each different `log:` of the benchmark's phases, by that glob. */
GHashTable *logs_watch_phases(const Execution *execution);
