/* A row with its probes open, which runs its commands inside them. Errors begin with the arm's
 * name. */
#pragma once

#include "runner/measure/probe.h"

typedef struct ProbeSet ProbeSet;

ProbeSet *probe_set_open(const BenchmarkRow *row, GError **error);
void probe_set_close(ProbeSet *probes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProbeSet, probe_set_close)

const BenchmarkRow *probe_set_row(const ProbeSet *probes);

/* Before and after an execution's command. It has to be stopped even if starting failed. */
bool probe_set_start(ProbeSet *probes, Execution *execution, GError **error);
void probe_set_stop(ProbeSet *probes, Execution *execution);

/* Once it is stopped, if its command succeeded. */
bool probe_set_read(ProbeSet *probes, Execution *execution, GError **error);

/* All three, around an execution that runs alone. */
bool probe_set_execute(ProbeSet *probes, Execution *execution, GError **error);
