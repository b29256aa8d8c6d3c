/* One row's use of one server: some runs of its client, which together make one value.
 *
 * The visit's own execution has the probes that last as long as the server, and each run has one
 * with the others. All visits to a server share its scratch folder and its port. Whatever goes
 * wrong is the visit's `failure`, which begins with the arm's name. */
#pragma once

#include "runner/measure/probe_set.h"
#include "runner/service/server.h"

typedef struct {
    Server *server;
    ProbeSet *probes;
    Execution *execution; /* once it is read, with the readings of all its runs */
    guint runs_wanted;    /* by visits_make */
    GPtrArray *runs;      /* of Readings */
    GError *failure;
} Visit;

/* Takes over `execution`, and starts its probes. The server is that of `companion`, which has to
 * outlive the visit, or else a new one. */
Visit *visit_open(ProbeSet *probes, Execution *execution, const Visit *companion);
void visit_free(Visit *visit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Visit, visit_free)

/* False if it has failed, or its server has. */
bool visit_check(Visit *visit);

/* Runs the service's `warmup` for visits of one row, side by side. None may have failed, and their
 * servers have to be ready, and not held. */
void visits_warm_up(Visit *const *visits, guint count);

/* Runs the client once, on the same terms. */
void visit_run(Visit *visit);

/* Stops the servers of some visits, and then reads those that have not failed. */
void visits_close(GPtrArray *visits, Census *census);

/* From the start of their one server until they are closed, with nothing else alive. */
void visits_make(GPtrArray *visits);

/* A new execution of an arm that runs alone inside its probes, with its service if it has one. */
Execution *probe_set_run(ProbeSet *probes, guint arm, bool warm_up, GError **error);
