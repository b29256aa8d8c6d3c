/* The drivers of real programs. A new one is a file here, and a choice in runner/measure/plan.c. */
#pragma once

#include "runner/measure/block.h"
#include "runner/measure/probe_set.h"
#include "runner/process/family.h"
#include "runner/workspace/page_cache.h"

/* What they work with, for the length of a row. */
typedef struct {
    const BenchmarkRow *row;
    ProbeSet *probes;
    PageCache *page_cache; /* may be NULL */
    Census *census;
    int lock;      /* of the copies that are loading: see helpers/tracer/sharing.c */
    Thread latest; /* the one that ran at the end of the last slice */
} Rig;

/* One turn is the whole process, with no other alive. */
extern const Driver driver_alone;

/* A program that only computes is stopped every few milliseconds, to let the other side run. */
extern const Driver driver_sliced;

/* pytest-benchmark asks for a turn before each case. */
extern const Driver driver_harness;

/* The tracer holds a GPU program wherever its measured work may be interrupted. */
extern const Driver driver_traced;

/* The same for one whose timing calls are taken over. Each case is a turn. */
extern const Driver driver_cases;
