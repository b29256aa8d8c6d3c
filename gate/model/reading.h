/* What one process yielded: one value for each thing that it measured. */
#pragma once

#include "gate/model/unit.h"
#include "util/facts.h"
#include "util/record.h"

typedef enum {
    SOURCE_PROCESS,  /* wall time, CPU time, peak memory */
    SOURCE_HARNESS,  /* a `format` */
    SOURCE_PHASE,    /* a duration in a log */
    SOURCE_DEVICE,   /* a total over the GPU's work */
    SOURCE_RANGE,    /* an NVTX range */
    SOURCE_KERNEL,   /* one kernel */
    SOURCE_ARTIFACT, /* a size: exact, so one sample decides */
} Source;

/* See gate/verdict/policy.h. A reading proposes one. */
typedef enum {
    ROLE_TOTAL,   /* it has to be decided */
    ROLE_PART,    /* it can fail, but is only shown where it is merely noisy */
    ROLE_SHOWN,   /* a row of its own, which cannot fail the run */
    ROLE_DERIVED, /* computed from its case's total, and shown beside that */
} Role;

/* What a reading of a kernel knows besides the mean time of one launch. */
typedef struct {
    const char *name; /* interned. The reading's case is this, a slash and the launch's shape. */
    double count;
    bool transfer;      /* a copy or a memset */
    bool flush;         /* it may be a harness clearing L2, or keeping a stream busy */
    const char *symbol; /* interned; NULL for a transfer */
    guint64 code;       /* a hash of it, or 0 if that is not known */
} Launches;

typedef struct {
    char *case_name;   /* NULL for the benchmark as a whole */
    char *former_case; /* the name under which its history may be stored, if that is another */
    char *part;        /* a kernel of that case, or NULL */
    char *measure;     /* holds no colon */
    double value;
    double mean;     /* of the repetitions whose median `value` is; 0 without any */
    double rounding; /* how much the harness may have cut off `value`, where that is known */
    char *unit;
    Better better;
    Source source;
    Role role;
    bool optional; /* it may come and go: absence is neither an error nor a removal */
    char *timer;   /* what took it ("cupti", "cuda-events"), where there is more than one way */
    Facts *facts;  /* what may explain a change: registers, block size */

    Launches launches; /* of a SOURCE_KERNEL */
    GArray *passes;    /* of a SOURCE_RANGE: the seconds that each took, as doubles */
    GArray *slices;    /* the lengths of equally many parts of each, in any unit; or empty */

    /* Of a GPU total in a warm-up. */
    guint64 launched; /* a hash of its launches, or 0 */
    GStrv files;      /* the Python files behind a case */
} Reading;

typedef GPtrArray Readings; /* of Reading, from record_list_new */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Readings, g_ptr_array_unref)

/* Appends a total, converted from `unit`, and returns it for the caller to refine. */
Reading *readings_add(Readings *readings, Source source, const char *case_name, const char *measure,
                      double value, const char *unit);

/* "benchmark[/case][/part]:measure". Without a benchmark, "[case:]measure". */
char *reading_id(const Reading *reading, const char *benchmark);

/* The same with `former_case`; NULL without one. */
char *reading_former_id(const Reading *reading, const char *benchmark);
