/* A row with its probes open, which runs its commands inside them. Errors begin with the arm's
 * name. */
#pragma once

#include "runner/measure/probe.h"
#include "runner/measure/turns.h"

typedef struct ProbeSet ProbeSet;

ProbeSet *probe_set_open(const BenchmarkRow *row, GError **error);
void probe_set_close(ProbeSet *probes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProbeSet, probe_set_close)

/* Runs a new execution alone. The second makes one of an arm, and runs that. */
bool probe_set_run_alone(ProbeSet *probes, Execution *execution, GError **error);
Execution *probe_set_run(ProbeSet *probes, guint arm, bool warm_up, GError **error);

/* Runs new executions in turns. */
bool probe_set_run_together(ProbeSet *probes, GPtrArray *executions, const TurnRules *turns,
                            GError **error);
