/* The one value that a run produces. The database, the result file and every report are made from
 * it alone, so whatever a reader should learn has to be put here, errors included. */
#pragma once

#include "gate/model/evidence.h"
#include "gate/model/hardware.h"

typedef enum {
    SEVERITY_NOTE,
    SEVERITY_WARNING,
    SEVERITY_INVALID, /* makes the run invalid */
    SEVERITY_ERROR,   /* makes the run an error */
} Severity;
extern const char *const severity_names[];

typedef struct {
    Severity severity;
    char *benchmark;   /* with its matrix row; NULL for the comparison as a whole */
    char *message;     /* one line */
    char *detail;      /* lines to show as they are, such as the end of a log; may be NULL */
    bool about_output; /* it goes away if the benchmark's `output` is accepted */
} Finding;

/* One side of a comparison: a commit, or one of the commands given to `compare`. */
typedef struct {
    char *commit; /* NULL for a command */
    GStrv parents;
    gint64 time;
    char *branch;
    char *subject;
    char *label; /* a command's or variant's name */
    bool dirty;  /* the commit, plus uncommitted work */
    char *build; /* the command that built it */
    Facts *env;  /* what noisegate set, with any $X unexpanded, since it may be a secret */
} Revision;

/* How one benchmark, or one row of its matrix, was run. */
typedef struct {
    char *name; /* with its matrix row: the start of its metrics' ids */
    char *command[SIDE_COUNT];
    Facts *env;    /* set for this benchmark, on top of each side's */
    char *driver;  /* of the plan that was in force at the end, like the next two */
    gint64 copies; /* of each side, alive together */
    char *series;  /* NULL for one process at a time */
    gint64 warmups, pairs, retaken;
    double seconds;
    double one_run; /* the seconds of its longest warm-up, with a server's start; not stored */
    OutputCheck output;
    GPtrArray *profile;  /* of ProfileShift, largest move first */
    GPtrArray *stacks;   /* of CallStack */
    GPtrArray *counters; /* of KernelChange, each named by its metric's id */
    GPtrArray *places;   /* of Place, worst first */
} BenchmarkRun;

typedef struct {
    Revision sides[SIDE_COUNT];
    char *rule;        /* how base was chosen */
    bool skipped;      /* nothing that matters changed, so nothing was built */
    bool measure_only; /* no change can fail it */
    GStrv edited;      /* files of the benchmarks themselves that the change edits */
    Hardware hardware;
    Artifacts artifacts;
    Facts *inputs;         /* path to fingerprint */
    GPtrArray *benchmarks; /* of BenchmarkRun */
    GPtrArray *metrics;    /* of Metric */
    GPtrArray *findings;   /* of Finding */
} Comparison;

/* What started the run. Outside CI, only the project and the branches are known. */
typedef struct {
    char *project; /* owner/name, else the origin URL without credentials, else the path */
    char *project_url;
    char *event;
    char *branch;
    char *default_branch;
    gint64 pull_request;
    char *pull_request_head; /* the commit that its author pushed */
    gint64 workflow_run, attempt;
    char *run_url;
} Origin;

typedef enum { KIND_RUN, KIND_COMPARE, KIND_CALIBRATE, KIND_BISECT } RunKind;
extern const char *const run_kind_names[];

/* In rising order of precedence. */
typedef enum {
    RUN_IDENTICAL,
    RUN_PASS,
    RUN_INCONCLUSIVE,
    RUN_REGRESSION,
    RUN_INVALID,
    RUN_ERROR,
} RunVerdict;
extern const char *const run_verdict_names[];

typedef struct {
    RunVerdict verdict; /* set by result_conclude */
    char *id;
    RunKind kind;
    char *gate;    /* the config's `name`, which tells two gates of one project apart */
    char *version; /* of noisegate */
    gint64 time;
    double seconds;
    gint64 seed;
    gint64 shard, shards; /* from 1; both 0 when the run is whole */
    bool fail_inconclusive;
    Origin origin;
    char *note;
    char *config;           /* the text of head's */
    Facts *aliases;         /* old name to new */
    char *repeat;           /* the command that repeats the run */
    GPtrArray *comparisons; /* of Comparison; never empty */
} Result;

extern const RecordType finding_type, revision_type, benchmark_run_type, comparison_type,
    origin_type, result_type;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Result, record_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, record_free)

/* Adds a finding, unless the same one is there already. The first line of the text is its message
 * and any others are its detail. */
Finding *comparison_report(Comparison *comparison, Severity severity, const char *benchmark,
                           const char *format, ...) G_GNUC_PRINTF(4, 5);

/* The same for an error, at the severity that its code stands for. */
Finding *comparison_report_error(Comparison *comparison, const char *benchmark,
                                 const GError *error);

/* Adds a row for something that each side does once, such as building. One sample decides nothing,
 * so it has no verdict and is never gated. */
Metric *comparison_add_timing(Comparison *comparison, const char *benchmark, const char *id,
                              Source source, const double seconds[SIDE_COUNT]);
bool metric_is_one_timing(const Metric *metric);

/* The record of a benchmark, by its name with the matrix row, or NULL. */
BenchmarkRun *comparison_benchmark(const Comparison *comparison, const char *name);

bool run_has_metric(const BenchmarkRun *run, const Metric *metric);

/* Does nothing without a file, or if the run has that line already. */
void run_add_place(BenchmarkRun *run, const char *file, guint line, const char *text);

RunVerdict comparison_verdict(const Comparison *comparison);

/* Sets the run's verdict from its comparisons. Call it after any change to them. */
void result_conclude(Result *result);
int result_exit_code(const Result *result);
