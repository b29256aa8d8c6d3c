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
    Census *census; /* the same for all rows, since one may resume what another has stopped */
    int lock;       /* of the copies that are loading: see helpers/tracer/sharing.c */
    Thread latest;  /* the one that ran at the end of the last slice */
} Rig;

/* Before each instance is opened. */
static inline void rig_begin(const Block *block)
{
    const Rig *rig = block->rig;
    if (!block->company->instances->len && rig->page_cache)
        page_cache_shuffle(rig->page_cache);
}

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

/* One turn is the life of a server, which answers one run of the client. */
extern const Driver driver_fresh_server;

/* The same, but it answers some runs of every row. */
extern const Driver driver_lone_server;

/* Servers live together, and each run of a client is a turn. */
extern const Driver driver_servers;
