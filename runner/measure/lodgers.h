/* Runs the warm-ups of several rows side by side, each as soon as there is room for it. */
#pragma once

#include "runner/measure/probe_set.h"

/* The share of a GPU's free memory that copies may plan to take. */
#define USABLE_GPU_MEMORY 0.9

typedef struct {
    ProbeSet *probes;
    double memory;        /* as in GpuLoad; 0 if that is not known yet */
    Execution *execution; /* the result, or NULL if it failed */
} Lodger;

/* How many the host has room for at once. */
guint lodgers_places(const BenchmarkRow *row);

/* Earlier lodgers get room first. One that fails may have run out of memory, so it starts again
 * whenever another has got through since its last start, and some are still going. */
void lodgers_warm_up(Lodger *lodgers, guint count, guint arm);
