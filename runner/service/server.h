/* One start of a benchmark's `service`.
 *
 * A server works only while its side is at the fixed path, and is held at all other times. The
 * functions that take several want servers of one arm, and pass over those that have failed. */
#pragma once

#include "runner/measure/probe.h"
#include "runner/process/background.h"
#include "runner/process/family.h"

typedef struct {
    const Execution *execution; /* whose variables and scratch folder it has */
    Background *process;        /* NULL before it starts and once it is stopped */
    bool ready;
    double seconds;     /* that it has had to get ready */
    GString *start_log; /* what it printed until then */
    double memory;      /* once it is stopped, the peak of its largest process */
    GError *failure;
} Server;

/* Servers are counted references, from g_rc_box_new0. */
void server_release(Server *server);

/* Starts or resumes them for a moment, and sees which are ready by then. */
void servers_load(GPtrArray *servers, Census *census);

void servers_hold(GPtrArray *servers, Census *census);
bool servers_resume(GPtrArray *servers, Census *census, GError **error);

/* After a run of its client, which may have failed. It then fails too if it has ended, and
 * otherwise adds the end of its log to the client's error. */
void server_account_for(Server *server, GError **client);

/* Ends those that are running or held, failed or not. */
void servers_stop(GPtrArray *servers, Census *census);

/* Whether one start may answer both rows. */
bool servers_are_alike(const BenchmarkRow *one, const BenchmarkRow *other);

/* Whether copies of an execution's server can be told apart, by their `$port`. */
bool server_has_own_port(const Execution *execution);
