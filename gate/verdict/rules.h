/* What a config says about judging a benchmark's metrics. gate/verdict/policy.h applies it. */
#pragma once

#include "gate/model/metric.h"

#define DEFAULT_THRESHOLD 0.02
#define DEFAULT_GPU_THRESHOLD 0.01

typedef enum { ITERATIONS_UNDECLARED, ITERATIONS_FIXED, ITERATIONS_ADAPTIVE } Iterations;

typedef struct {
    double threshold, gpu_threshold;

    /* Globs that replace the default choice of metrics, or NULL. They add to that choice if either
     * side's config keeps it. */
    GStrv gate;
    bool by_default[SIDE_COUNT];

    /* Globs that give a harness's metrics and phases their direction. Those that are new in the
     * change under test count only where no direction is known. */
    GStrv higher, lower, newly_higher, newly_lower;

    Iterations iterations;

    /* `gate` and `limits` as maps (gate/verdict/amounts.h), or NULL. Base's config has a say where
     * it is not head's, and the stricter amount counts. */
    Facts *thresholds[SIDE_COUNT], *limits[SIDE_COUNT];
    const Facts *aliases; /* may be NULL */
} GateRules;

static inline bool rules_keep_defaults(const GateRules *rules)
{
    return !rules->gate || rules->by_default[SIDE_BASE] || rules->by_default[SIDE_HEAD];
}

/* What becomes of a reading's proposal. `rules` may be NULL. */
Better rules_direction(const GateRules *rules, const char *id, Source source, Better proposed);
bool rules_gate(const GateRules *rules, const char *id, bool proposed);
