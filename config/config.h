/* noisegate.yml as typed settings. Every key is declared once, in config/keys.c.
 *
 * Absent text and absent GStrv lists are NULL. Facts and GPtrArray lists are never NULL, unless
 * their comment says so. Durations are in seconds and percentages are fractions. Patterns are known
 * to compile. */
#pragma once

#include "gate/verdict/expectation.h"
#include "gate/verdict/rules.h"
#include "util/list.h"

#define CONFIG_FILE "noisegate.yml"
#define CONFIG_LIMIT ((size_t)1 << 20)

/* `phases: {NAME: PATTERN}`, or `{NAME: {pattern:, log:, unit:, same_as:, tolerance:}}`. */
typedef struct Phase {
    char *name;
    char *pattern;    /* has {value} or captures `value`, and may capture `unit` and `name` */
    char *log;        /* a glob of the files to read; NULL for the program's streams */
    char *unit;       /* where the pattern captures none */
    char *same_as;    /* makes this a second source of that phase, to check it against */
    double tolerance; /* how far the two sources may disagree */

    /* Where head has changed a phase's pattern, base's is kept as a second Phase that points here
     * to head's. It reads the lines that head's does not. */
    const struct Phase *successor;
} Phase;

/* An entry of `metrics`: where a number is in the output. It has a pattern or a field. */
typedef struct {
    char *name;
    char *pattern; /* as a phase's */
    char *field, *unit_field;
    char *unit; /* where the output gives none */
    Better better;

    /* The one side whose config has it, or SIDE_COUNT. Where head has changed the pattern or field,
     * base's follows under the same name, and counts only where head's finds nothing. */
    Side only;
} MetricSource;

/* Whether this side's output has to hold the number. An entry that only base's config has is never
 * required, since both sides run head's command, which may not print it. */
static inline bool metric_source_expected(const MetricSource *source, Side side)
{
    return source->only == SIDE_COUNT || (source->only == SIDE_HEAD && side == SIDE_HEAD);
}

typedef struct {
    char *start; /* NULL when the benchmark has no service */
    char *ready;
    char *warmup;
    char *stop;
    double timeout; /* for becoming ready, and for each of the other commands */
    bool reuse;
} Service;

typedef struct {
    double absolute, relative; /* NaN when not given */
} Tolerance;

typedef struct {
    char *name;
    char *run; /* NULL keeps the benchmark's */
    Facts *env;
} Variant;

typedef struct {
    char *name;
    GStrv values;
} Axis;

/* What `format` may be. runner/formats/ has a reader for each. */
extern const char *const format_names[];

typedef enum { EXPLAINER_COUNTERS, EXPLAINER_SASS, EXPLAINER_PERF } Explainer;

typedef struct {
    char *name;
    char *run;
    GPtrArray *matrix; /* of Axis */
    Facts *env;
    double timeout;
    double budget;
    int warmup;
    GateRules rules;

    char *format;
    char *results;             /* a file or a glob; NULL for standard output */
    GStrv cases;               /* the fields that name a record */
    char *const *former_cases; /* base's, where head has changed them */
    bool repeated;             /* several records, lines or files may be of one case */
    GPtrArray *metrics;        /* of MetricSource */
    GPtrArray *phases;         /* of Phase */
    GStrv require, forbid;
    GStrv output; /* "stdout", "stderr", or globs of files */
    Tolerance tolerance;

    bool gpu;
    GStrv range;
    bool cold_cache;
    int at_once; /* the most processes that may be alive together; -1 when not given */

    char *prepare, *before;
    Service service;
    guint profile;       /* a bit for each Explainer */
    GPtrArray *variants; /* of Variant */

    Side only; /* the one side whose config has it; SIDE_COUNT when both do */
} Benchmark;

typedef struct {
    char *name; /* may be NULL */
    char *run;
    char *pattern;
    CountRule wants;
} Expect;

typedef enum { VIRTUALENV_AUTO, VIRTUALENV_ALWAYS, VIRTUALENV_NEVER } Virtualenv;
typedef enum { INCONCLUSIVE_PASSES, INCONCLUSIVE_FAILS } OnInconclusive;

typedef struct {
    char *text; /* the file, as UTF-8 */
    char *name;

    char *build;
    bool incremental;
    GStrv artifacts;
    Facts *env;
    char *test;
    char *prepare;
    double build_timeout, prepare_timeout, profile_timeout;
    Virtualenv virtualenv;

    GStrv ignore, sources, harness; /* for path_matches */
    GStrv submodules;               /* NULL for all */
    Facts *inputs;         /* a path in the tree to its source, or a glob to ""; may be NULL */
    GPtrArray *expect;     /* of Expect */
    double size_threshold; /* NaN: sizes are shown and not gated */

    OnInconclusive on_inconclusive;
    char *accept_label;
    Facts *aliases; /* old name to new */

    GPtrArray *benchmarks; /* of Benchmark */
} Config;

/* Errors begin "FILE:LINE: ", unless `file` is NULL. A NULL `path` is CONFIG_FILE. */
Config *config_parse(const char *bytes, size_t length, const char *file, GError **error);
Config *config_load(const char *path, GError **error);

void config_free(Config *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Config, config_free)

/* For a message: the first few, and how many more there are. */
char *config_benchmark_names(const Config *config);

Benchmark *config_benchmark(const Config *config, const char *name);

/* The same, for reading a saved file. It fails unless the benchmark has something to read it by, or
 * the caller `has_format`. */
const Benchmark *config_reader(const Config *config, const char *name, bool has_format,
                               GError **error);

/* Whether one of its `metrics` has a pattern, or a field. */
typedef enum { READS_PATTERN, READS_FIELD } Reads;
static inline bool benchmark_reads(const Benchmark *benchmark, Reads what)
{
    FOR_EACH (const MetricSource, source, benchmark->metrics) {
        if (what == READS_FIELD ? source->field : source->pattern)
            return true;
    }
    return false;
}

/* The file that `results:` names, or NULL for standard output. */
static inline const char *benchmark_results_file(const Benchmark *benchmark)
{
    const char *results = benchmark->results;
    return !results || g_str_equal(results, "-") || g_str_equal(results, "stdout") ? NULL : results;
}

/* Whether the program reports its own results, and so may well set its own pace. */
static inline bool benchmark_reports(const Benchmark *benchmark)
{
    return benchmark->format || benchmark->metrics->len > 0;
}

/* Whether the timing calls of its harness, if it makes any, are taken over as cases. */
static inline bool benchmark_has_cases(const Benchmark *benchmark)
{
    return benchmark->gpu && strv_empty(benchmark->range) && !benchmark->cold_cache &&
           !benchmark->service.start && benchmark->rules.iterations == ITERATIONS_UNDECLARED;
}

/* Whether all that it reports are the times that such calls return. */
static inline bool benchmark_passes_times_on(const Benchmark *benchmark)
{
    return benchmark->format &&
           strv_has((char *[]){"flashinfer", "records", NULL}, benchmark->format) &&
           !benchmark->phases->len && !benchmark_reads(benchmark, READS_PATTERN);
}

/* Whether it reads a clock of its own, which runs on while the process is held. */
static inline bool benchmark_times_itself(const Benchmark *benchmark)
{
    return benchmark_reports(benchmark) || benchmark->phases->len;
}

/* Whether a change to this file needs no measuring. The config itself always does, and a default
 * glob covers neither a source, such as LICENSE-check.c, nor a file that `build` or `run` names. */
bool config_ignores(const Config *config, const char *path);
bool config_ignores_all(const Config *config, char *const *paths);

/* The options with which every pattern in a config is compiled. Unoptimised, each match in a
 * log would check the whole log's UTF-8 again. */
#define CONFIG_PATTERN_FLAGS (G_REGEX_MULTILINE | G_REGEX_OPTIMIZE)
