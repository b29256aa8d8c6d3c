/* What shows that a comparison is valid, and what explains its changes. */
#pragma once

#include "gate/model/metric.h"

typedef enum {
    ARTIFACTS_UNDECLARED,
    ARTIFACTS_DIFFER,
    ARTIFACTS_IDENTICAL,
    ARTIFACTS_STALE,
} ArtifactStatus;
extern const char *const artifact_status_names[];

typedef struct {
    char *path;             /* in the tree, or in a JIT cache */
    bool jit;               /* compiled at run time */
    char *hash[SIDE_COUNT]; /* of the content that counts; NULL where a side lacks the file */
    gint64 size[SIDE_COUNT];
    GStrv differs; /* which of "host code", "device code" and "data"; empty when identical */
} Artifact;

typedef struct {
    char *name; /* demangled */
    char *artifact;
    gint64 size[SIDE_COUNT]; /* 0 where a side lacks it */
} FunctionChange;

/* The outcome of one `expect:` rule. */
typedef struct {
    char *name;
    char *wanted; /* in words: "more", "head 0" */
    gint64 count[SIDE_COUNT];
    bool met;
} Expectation;

/* One figure of a kernel. gate/causes/traits.h has their names and units. */
typedef struct {
    char *name;
    char *unit;
    double value[SIDE_COUNT]; /* NaN where it is not known */
    double movement;          /* for ranking, and not stored */
} Trait;

/* How a kernel's code differs, or its hardware counters. */
typedef struct {
    char *name;
    GPtrArray *traits; /* of Trait, largest move first */
    char *diff;        /* of its two listings; may be NULL */
} KernelChange;

typedef struct {
    ArtifactStatus status;
    GPtrArray *files;        /* of Artifact */
    GPtrArray *functions;    /* of FunctionChange, largest change first */
    GPtrArray *kernels;      /* of KernelChange: those whose code differs, slower ones first */
    GPtrArray *expectations; /* of Expectation */
} Artifacts;

typedef enum {
    OUTPUT_UNCHECKED,
    OUTPUT_IDENTICAL,
    OUTPUT_WITHIN_TOLERANCE,
    OUTPUT_DIFFERENT,
    OUTPUT_NONDETERMINISTIC,
} OutputStatus;
extern const char *const output_status_names[];

typedef struct {
    OutputStatus status;
    char *hash[SIDE_COUNT];
    double absolute_error, relative_error; /* the largest, under a tolerance */
} OutputCheck;

/* A symbol's share of the CPU samples on each side. */
typedef struct {
    char *symbol;
    double share[SIDE_COUNT];
} ProfileShift;

/* The CPU time that was spent in the last of a chain of calls. */
typedef struct {
    GStrv frames; /* outermost first */
    double seconds[SIDE_COUNT];
} CallStack;

/* A line of head that a cause names. */
typedef struct {
    char *file; /* from the root of the repository */
    gint64 line;
    char *text;
} Place;

extern const RecordType place_type, trait_type, kernel_change_type, call_stack_type;
extern const RecordType artifact_type, function_change_type, expectation_type, artifacts_type,
    output_check_type, profile_shift_type;
