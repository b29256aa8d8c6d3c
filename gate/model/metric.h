/* One thing measured on both sides: its samples, and what they came to. */
#pragma once

#include "gate/model/reading.h"

typedef enum { SIDE_BASE, SIDE_HEAD, SIDE_COUNT } Side;
extern const char *const side_names[];

#define FOR_EACH_SIDE(side) for (Side side = SIDE_BASE; side < SIDE_COUNT; side++)

/* The two fields of a member that has a value for each side: "base" and "head", plus a suffix. */
// clang-format off
#define SIDE_FIELDS(Struct, member, suffix, ...)                                                   \
    {"base" suffix, offsetof(Struct, member[SIDE_BASE]), __VA_ARGS__},                             \
    {"head" suffix, offsetof(Struct, member[SIDE_HEAD]), __VA_ARGS__}
// clang-format on

typedef enum {
    VERDICT_INCONCLUSIVE,
    VERDICT_UNCHANGED,
    VERDICT_REGRESSION,
    VERDICT_IMPROVEMENT,
    VERDICT_ACCEPTED,
    VERDICT_NEW,
    VERDICT_REMOVED,
} Verdict;
extern const char *const verdict_names[];

/* Three columns of equal length, one row for each pair of processes, in the order they ran. */
typedef struct {
    GArray *values[SIDE_COUNT]; /* double; NaN where that process did not yield the metric */
    GArray *first;              /* Side: which of the two ran first */
} Samples;

typedef struct {
    char *id;        /* benchmark[/case]:measure, where the case starts with the matrix row */
    char *label;     /* the same, less what all cases of its row have in common; may be NULL */
    char *benchmark; /* the name in the config */
    char *former_id; /* what its stored series may be called, or NULL */
    char *unit;
    char *timer;
    Better better;
    Source source;
    bool gated;
    bool derived;
    bool optional;
    bool untouched;            /* the change does not reach its code */
    double threshold;          /* a fraction of base */
    double absolute_threshold; /* the same in `unit`, where it was given so; else NaN */
    double limit;              /* the worst value that head may have; NaN for none */
    Samples samples;
    Facts *facts[SIDE_COUNT];

    Verdict verdict;
    bool beyond_limit;         /* which makes it a regression, whatever its change */
    bool under_threshold;      /* it is unchanged but certainly a little worse, as `note` says */
    gint64 pairs;              /* how many the verdict rests on */
    double value[SIDE_COUNT];  /* medians */
    double spread[SIDE_COUNT]; /* run to run, as a fraction of the median */
    double change, low, high;  /* fractions of base; NaN when base is zero */
    double difference;         /* head minus base, where a zero or negative value leaves no ratio */
    double unbiased;  /* `change` without the bias of stopping early, to add up over commits */
    double visible;   /* the smallest change that this many pairs show 19 times in 20 */
    double share;     /* of head's total, for a kernel or a phase */
    char *note;       /* a few words beside the verdict: why, or the accepted reason */
    char *cause;      /* a sentence on why it moved */
    char *unverified; /* of a gain: the work that vanished, if no output check covers it */

    /* For judging, and not stored. */
    Role proposed, role;            /* by its source, and by the policy */
    Role deferred;                  /* the role that it would have, were it not timed in a crowd */
    bool incomparable;              /* its sides cannot be compared, so it is inconclusive */
    bool closed;                    /* it is decided, and takes no more pairs */
    double rounding;                /* as in its readings */
    double passes[SIDE_COUNT];      /* how often the latest process ran its range */
    const char *symbol[SIDE_COUNT]; /* a kernel's, interned; NULL on a side that lacks it */
    guint64 code[SIDE_COUNT];       /* as in its Launches */
    bool same_launches;             /* both sides launch the same code in the same way */
    const char *case_name;          /* interned, where a harness has cases; else NULL */
    const char *former_case;        /* the same for what base calls it, if that is another name */
} Metric;

extern const RecordType metric_type;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Metric, record_free)

void metric_add_pair(Metric *metric, double base, double head, Side first);

static inline double *metric_sample(const Metric *metric, Side side, guint pair)
{
    return &g_array_index(metric->samples.values[side], double, pair);
}

/* Of the processes of this side that yielded the metric; 0 if none did. */
double metric_mean(const Metric *metric, Side side);

/* How many processes of this side yielded the metric. */
guint metric_count(const Metric *metric, Side side);

/* Whether both sides have it. */
bool metric_is_paired(const Metric *metric);

/* Whether some processes of a side yielded it, and others did not. */
bool metric_is_sporadic(const Metric *metric);

/* Copies out the first `most` of those processes' values, and says how many there were. */
size_t metric_values(const Metric *metric, Side side, double *values, size_t most);

/* Its label, or else its id. */
const char *metric_shown(const Metric *metric);

/* What its id has after the last colon, and before it. */
const char *metric_measure(const Metric *metric);
char *metric_owner(const Metric *metric);

static inline bool metric_is_time(const Metric *metric)
{
    return g_str_equal(metric->unit, UNIT_SECONDS);
}

/* Whether it is a process's peak memory. */
static inline bool metric_is_memory(const Metric *metric)
{
    return metric->source == SOURCE_PROCESS && g_str_equal(metric->unit, UNIT_BYTES);
}

/* The id of the same work on another clock, as `cpu` is for `wall`; or NULL. */
char *metric_other_clock(const Metric *metric);
bool metric_is_cpu_time(const Metric *metric);

/* Whether a glob names the metric: by its id, or by the id without the measure, the benchmark or
 * both. So "decode*", "*:wall", "wall" and "decode" all name "decode/tokens=128:wall". */
bool metric_id_matches(const char *id, char *const *globs);
bool metric_id_matches_one(const char *id, const char *glob);

/* `change`, signed so that worse is positive. */
double metric_worsening(const Metric *metric);

/* Whether its verdict says that it changed. A broken limit alone does not. */
bool metric_moved(const Metric *metric);

/* Whether this metric, by its verdict, fails or invalidates the run. */
bool metric_fails(const Metric *metric);

void metric_set_note(Metric *metric, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The metric with this id in a list of them, or NULL. */
Metric *metrics_find(const GPtrArray *metrics, const char *id);

/* The same for many look-ups: from each id to its metric, both borrowed. */
GHashTable *metrics_index(const GPtrArray *metrics);
