#include "config/keys.h"

#include "config/checks.h"

#define KEY(Struct, name, member, ...)                                                             \
    {                                                                                              \
        name, offsetof(Struct, member), __VA_ARGS__                                                \
    }

#define COMPILED_SOURCES                                                                           \
    "*.c *.h *.cc *.cpp *.cxx *.hh *.hpp *.hxx *.inc *.inl *.cu *.cuh *.hip *.ptx *.s *.S *.asm "  \
    "*.rs *.go *.zig *.d *.f *.f90 *.F90 *.m *.mm *.swift *.pyx *.td *.ispc *.java *.kt *.scala "  \
    "*.cs *.hs *.ml *.nim *.adb *.cr *.mojo"

/* A program may well read or compile in any other Markdown file, such as a prompt. */
#define DOCUMENTATION                                                                              \
    "README README.md README.rst README.txt CHANGELOG.md CHANGELOG.rst CHANGES.md CHANGES.rst "    \
    "NEWS.md CONTRIBUTING.md CONTRIBUTING.rst CODE_OF_CONDUCT.md SECURITY.md AUTHORS COPYING "     \
    "NOTICE LICENSE LICENSE.md LICENSE.txt LICENSE-* doc/*.md doc/*.rst docs/*.md docs/*.rst "     \
    ".github/*.md"

const char *const format_names[] = {"json",        "google-benchmark", "nvbench",   "flashinfer",
                                    "llama-bench", "pytest-benchmark", "hyperfine", "go",
                                    "cargo",       "catch2",           "bencher",   "records",
                                    NULL};

static const Key phase_keys[] = {
    KEY(Phase, "pattern", pattern, KEY_PATTERN,
        "Has {value} for the number, and may capture `unit` and `name`", .required = true),
    KEY(Phase, "log", log, KEY_TEXT, "Read what the matching files gain, not the streams"),
    KEY(Phase, "unit", unit, KEY_TEXT, "The unit, where the pattern captures none"),
    KEY(Phase, "same_as", same_as, KEY_TEXT, "The phase that this is a second source of"),
    KEY(Phase, "tolerance", tolerance, KEY_PERCENT, "How far the two sources may disagree", "10%",
        .needs = "same_as"),
    {0},
};
static const Section phase_section = {"a phase", sizeof(Phase), phase_keys, "pattern", check_phase};

static const Key metric_keys[] = {
    KEY(MetricSource, "pattern", pattern, KEY_PATTERN,
        "Has {value} for the number, and may capture `unit` and `name`"),
    KEY(MetricSource, "field", field, KEY_TEXT, "The field of a record that holds the value"),
    KEY(MetricSource, "unit_field", unit_field, KEY_TEXT, "The field that holds its unit",
        .needs = "field"),
    KEY(MetricSource, "unit", unit, KEY_TEXT, "The unit, where the output gives none"),
    KEY(MetricSource, "better", better, KEY_CHOICE, "Its direction, if not its unit's",
        .choices = (const char *const[]){"auto", "lower", "higher", NULL}),
    {0},
};
static const Section metric_section = {"a metric", sizeof(MetricSource), metric_keys, "pattern",
                                       check_metric};

static const Key axis_keys[] = {
    KEY(Axis, "values", values, KEY_TEXTS, "What the variable is set to", .required = true),
    {0},
};
static const Section axis_section = {"a matrix variable", sizeof(Axis), axis_keys, "values",
                                     check_axis};

static const Key variant_keys[] = {
    KEY(Variant, "run", run, KEY_TEXT, "Its command, if not the benchmark's"),
    KEY(Variant, "env", env, KEY_ENV, "Its variables"),
    {0},
};
static const Section variant_section = {"a variant", sizeof(Variant), variant_keys, "run"};

static const Key service_keys[] = {
    KEY(Service, "start", start, KEY_TEXT, "Starts the server", .required = true),
    KEY(Service, "ready", ready, KEY_TEXT, "Succeeds once it answers", .required = true),
    KEY(Service, "warmup", warmup, KEY_TEXT, "An untimed request, after each start"),
    KEY(Service, "stop", stop, KEY_TEXT, "Stops it; without this, it gets SIGTERM"),
    KEY(Service, "timeout", timeout, KEY_DURATION, "The limit for each of these steps", "10m"),
    KEY(Service, "reuse", reuse, KEY_FLAG,
        "One start answers many runs, and every row with the same `start`"),
    {0},
};
static const Section service_section = {"`service`", sizeof(Service), service_keys};

static const Key tolerance_keys[] = {
    KEY(Tolerance, "absolute", absolute, KEY_NUMBER, "The largest difference allowed"),
    KEY(Tolerance, "relative", relative, KEY_NUMBER, "The same, as a fraction of base"),
    {0},
};
static const Section tolerance_section = {"`tolerance`", sizeof(Tolerance), tolerance_keys};

static const Key benchmark_keys[] = {
    KEY(Benchmark, "name", name, KEY_NAME, "Starts the ids of its metrics", .required = true),
    KEY(Benchmark, "run", run, KEY_TEXT, "The command that is measured",
        .strictness = STRICT_PRESENT),
    KEY(Benchmark, "matrix", matrix, KEY_NAMED, "Variables, with a row for each combination",
        .section = &axis_section),
    KEY(Benchmark, "env", env, KEY_ENV, "Variables for this benchmark"),
    KEY(Benchmark, "timeout", timeout, KEY_DURATION, "The limit for one process", "10m",
        .shared = true),
    KEY(Benchmark, "warmup", warmup, KEY_COUNT, "Untimed runs of each side", "1", .shared = true,
        .least = 1),
    KEY(Benchmark, "budget", budget, KEY_DURATION, "The time after which an undecided row stops",
        "5m", .shared = true, .strictness = STRICT_LARGER),
    KEY(Benchmark, "threshold", rules.threshold, KEY_PERCENT,
        "The smallest change worth failing for: 2%, and 1% for GPU time", .shared = true),
    KEY(Benchmark, "gate", rules.thresholds[SIDE_HEAD], KEY_THRESHOLDS,
        "The metrics that can fail the run; a map gives each its threshold, or off"),
    KEY(Benchmark, "limits", rules.limits[SIDE_HEAD], KEY_LIMITS,
        "The worst value that head may have, by metric"),
    KEY(Benchmark, "higher_is_better", rules.higher, KEY_TEXTS, "Metrics that should rise",
        .needs = "format metrics phases"),
    KEY(Benchmark, "lower_is_better", rules.lower, KEY_TEXTS, "Metrics that should fall",
        .needs = "format metrics phases"),
    KEY(Benchmark, "format", format, KEY_TEXT, "The harness whose results it prints",
        .choices = format_names),
    KEY(Benchmark, "results", results, KEY_TEXT,
        "The file of results, or a glob, if not standard output", .needs = "format metrics"),
    KEY(Benchmark, "metrics", metrics, KEY_NAMED, "Numbers to read from its output",
        .section = &metric_section),
    KEY(Benchmark, "cases", cases, KEY_TEXTS, "The fields that tell its records apart"),
    KEY(Benchmark, "repeated", repeated, KEY_FLAG,
        "Records, lines or files of one case are repetitions"),
    KEY(Benchmark, "phases", phases, KEY_NAMED, "Durations to read from its log",
        .section = &phase_section),
    KEY(Benchmark, "require", require, KEY_PATTERNS, "What its log must say",
        .strictness = STRICT_UNION),
    KEY(Benchmark, "forbid", forbid, KEY_PATTERNS, "What its log must not say",
        .strictness = STRICT_UNION),
    KEY(Benchmark, "output", output, KEY_TEXTS, "`stdout`, or files: the same on both sides",
        .strictness = STRICT_UNION),
    KEY(Benchmark, "tolerance", tolerance, KEY_SECTION, "Compare the output's numbers within this",
        .section = &tolerance_section, .needs = "output"),
    KEY(Benchmark, "gpu", gpu, KEY_FLAG, "Time its kernels through CUPTI",
        .strictness = STRICT_LARGER),
    KEY(Benchmark, "range", range, KEY_TEXTS, "Measure only inside these NVTX ranges",
        .needs = "gpu"),
    KEY(Benchmark, "iterations", rules.iterations, KEY_CHOICE,
        "Whether its harness fits the number of launches to a time budget",
        .choices = (const char *const[]){"auto", "fixed", "adaptive", NULL}),
    KEY(Benchmark, "cold_cache", cold_cache, KEY_FLAG, "Flush L2 before each launch or range",
        .needs = "gpu", .strictness = STRICT_LARGER),
    KEY(Benchmark, "at_once", at_once, KEY_COUNT, "The most of its processes to start together",
        .least = 1),
    KEY(Benchmark, "prepare", prepare, KEY_TEXT, "An untimed step on each side, before each row"),
    KEY(Benchmark, "before", before, KEY_TEXT, "An untimed step before each run"),
    KEY(Benchmark, "service", service, KEY_SECTION, "A server that the command is a client of",
        .section = &service_section),
    KEY(Benchmark, "profile", profile, KEY_SET, "The ways in which a change is explained",
        "counters sass perf", .shared = true,
        .choices = (const char *const[]){"counters", "sass", "perf", NULL}),
    KEY(Benchmark, "variants", variants, KEY_NAMED, "Backends or rivals, for `compare`",
        .shared = true, .section = &variant_section),
    {0},
};
const Section benchmark_section = {"a benchmark", sizeof(Benchmark), benchmark_keys, NULL,
                                   check_benchmark};

static const Key expect_keys[] = {
    KEY(Expect, "name", name, KEY_TEXT, "What the report calls it"),
    KEY(Expect, "run", run, KEY_TEXT, "A command, such as a disassembler", .required = true),
    KEY(Expect, "pattern", pattern, KEY_PATTERN, "What to count in its output", .required = true),
    KEY(Expect, "change", wants.change, KEY_CHOICE, "Head's count against base's",
        .choices = (const char *const[]){"auto", "more", "fewer", "same", "different", NULL}),
    KEY(Expect, "base", wants.count[SIDE_BASE], KEY_COUNT, "Base's exact count"),
    KEY(Expect, "head", wants.count[SIDE_HEAD], KEY_COUNT, "Head's exact count"),
    {0},
};
static const Section expect_section = {"an `expect` rule", sizeof(Expect), expect_keys};

static const Key config_keys[] = {
    KEY(Config, "name", name, KEY_NAME, "Tells two gates of one project apart"),
    KEY(Config, "build", build, KEY_TEXT, "Builds a side"),
    KEY(Config, "incremental", incremental, KEY_FLAG, "Build head on a copy of base's build",
        .needs = "build", .strictness = STRICT_SMALLER),
    KEY(Config, "artifacts", artifacts, KEY_PATHS, "What the build makes",
        .strictness = STRICT_PRESENT),
    KEY(Config, "env", env, KEY_ENV, "Variables for every command"),
    KEY(Config, "test", test, KEY_TEXT, "Must pass on head before any timing",
        .strictness = STRICT_PRESENT),
    KEY(Config, "prepare", prepare, KEY_TEXT, "An untimed step on each side, after the build"),
    KEY(Config, "build_timeout", build_timeout, KEY_DURATION, "The limit for `build` and `test`",
        "2h", .needs = "build test expect"),
    KEY(Config, "prepare_timeout", prepare_timeout, KEY_DURATION, "The limit for `prepare`", "2h",
        .needs = "prepare"),
    KEY(Config, "profile_timeout", profile_timeout, KEY_DURATION,
        "The limit for reading counters and SASS, in all", "30s"),
    KEY(Config, "virtualenv", virtualenv, KEY_CHOICE, "Give each side a Python virtualenv",
        .choices = (const char *const[]){"auto", "true", "false", NULL}),
    KEY(Config, "ignore", ignore, KEY_PATHS, "Files whose change needs no measuring", DOCUMENTATION,
        .strictness = STRICT_COMMON),
    KEY(Config, "sources", sources, KEY_PATHS, "Files that the build must read", COMPILED_SOURCES,
        .strictness = STRICT_UNION),
    KEY(Config, "harness", harness, KEY_PATHS, "Files of which both sides use head's copy",
        .strictness = STRICT_BASE),
    KEY(Config, "submodules", submodules, KEY_PATHS, "The submodules to check out, if not all"),
    KEY(Config, "inputs", inputs, KEY_PLACES,
        "Models and data that both sides need, and git lacks"),
    KEY(Config, "expect", expect, KEY_LIST, "Changes that the build must show",
        .section = &expect_section),
    KEY(Config, "size_threshold", size_threshold, KEY_PERCENT, "Gate the artifacts' sizes at this",
        .needs = "artifacts", .strictness = STRICT_SMALLER),
    KEY(Config, "on_inconclusive", on_inconclusive, KEY_CHOICE, "Whether inconclusive exits 0 or 4",
        .strictness = STRICT_LARGER, .choices = (const char *const[]){"pass", "fail", NULL}),
    KEY(Config, "accept_label", accept_label, KEY_TEXT, "A label that acceptance also needs",
        .strictness = STRICT_BASE),
    KEY(Config, "aliases", aliases, KEY_MAP, "Renames, from the old name to the new"),
    KEY(Config, "benchmarks", benchmarks, KEY_LIST, "What to measure", .required = true,
        .section = &benchmark_section),
    {0},
};
const Section config_section = {"the top level", sizeof(Config), config_keys, NULL, check_config};

const Key *section_key(const Section *section, const char *name)
{
    FOR_EACH_KEY (key, section) {
        if (g_str_equal(key->name, name))
            return key;
    }
    return NULL;
}
