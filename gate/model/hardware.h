/* The machine that a comparison ran on. What could not be read is NULL, 0 or NaN. */
#pragma once

#include "util/facts.h"
#include "util/record.h"

typedef struct {
    char *model;
    char *uuid;
    char *driver;
    char *cuda;
    gint64 architecture; /* 90 for compute capability 9.0 */
    gint64 memory;       /* bytes */
    double power_limit;  /* watts */
    char *ecc;
    char *mig;
    double lowest_clock, highest_clock; /* of the SMs during the runs, in MHz */
    double highest_temperature;         /* degrees Celsius */
    GStrv throttling;                   /* the reasons seen during the runs */
} Gpu;

typedef struct {
    char *cpu;
    char *architecture;
    gint64 cores;
    gint64 usable_cpus; /* after affinity and cgroup quota */
    gint64 memory;      /* bytes */
    char *governor;
    char *kernel;
    char *compiler;
    char *virtualisation;
    double load;         /* the one-minute average, before anything was built */
    double highest_load; /* the same, at its highest while anything was measured */
    Facts *threads;      /* OMP_NUM_THREADS and its kin, where set */
    GPtrArray *gpus;     /* of Gpu: those that the benchmarks used */
} Hardware;

extern const RecordType gpu_type, hardware_type;

/* The CPU and GPU models. Figures from two classes of machine are never put side by side. */
char *hardware_class(const Hardware *hardware);
