/* What decides which of a benchmark's metrics can fail the run, and at what size. */
#pragma once

#include "gate/model/metric.h"

#define DEFAULT_THRESHOLD 0.02
#define DEFAULT_GPU_THRESHOLD 0.01

/* Beside phases or kernels, wall time only has to catch an added synchronisation or reload. */
#define BACKSTOP_THRESHOLD 0.10

/* A process's peak memory has to grow by both. */
#define MEMORY_THRESHOLD 0.20
#define MEMORY_LEAST_BYTES (16.0 * 1024 * 1024)

typedef enum { ITERATIONS_UNDECLARED, ITERATIONS_FIXED, ITERATIONS_ADAPTIVE } Iterations;

typedef struct {
    double threshold, gpu_threshold;
    GStrv gate;          /* globs that replace the default choice; NULL for none */
    bool gate_extends;   /* the globs add to the default choice */
    GStrv higher, lower; /* globs that give a harness's metrics and phases their direction */
    GStrv newly_higher,
        newly_lower; /* the same from a change under test: only where none is known */
    Iterations iterations;

    /* `gate` and `limits` as maps (gate/verdict/amounts.h), or NULL. Base's config has a say where
     * it is not head's, and the stricter amount counts. */
    Facts *thresholds[SIDE_COUNT], *limits[SIDE_COUNT];
    const Facts *aliases; /* may be NULL */
} GateRules;

/* What becomes of a reading's proposal. `rules` may be NULL. */
Better rules_direction(const GateRules *rules, const char *id, Source source, Better proposed);
bool rules_gate(const GateRules *rules, const char *id, bool proposed);

/* Gives each metric its direction, its threshold, its limit and whether it is gated, starting from
 * what its reading proposed. One that `gate:` names is held to the full threshold. */
void rules_apply(const GateRules *rules, GPtrArray *metrics);
