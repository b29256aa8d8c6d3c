/* A row with its probes open: runs one arm once, and gives what that yielded. */
#pragma once

#include "runner/measure/probe.h"

typedef struct ProbeSet ProbeSet;

ProbeSet *probe_set_open(const BenchmarkRow *row, GError **error);
void probe_set_close(ProbeSet *probes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProbeSet, probe_set_close)

/* Errors begin with the arm's name. `*disturbance` is set if something foreign got in the way. */
Readings *probe_set_run(ProbeSet *probes, guint arm, bool warm_up, char **disturbance,
                        GError **error);

/* What a row's commands get on top of their side dir's variables. */
Facts *row_variables(const BenchmarkRow *row, guint arm);
