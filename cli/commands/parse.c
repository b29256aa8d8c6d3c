#include "cli/command.h"
#include "report/readout.h"
#include "runner/formats/formats.h"
#include "runner/formats/phases.h"
#include "util/list.h"
#include "util/log.h"
#include "util/text.h"

#include <math.h>

static bool read_format(const char *name, const Benchmark *benchmark, const GString *bytes,
                        Readout *readout, GError **error)
{
    const Format *format = format_find(name, error);
    g_autofree char *folder = g_get_current_dir();
    HarnessOutput output = {bytes->str, bytes->len, .root = folder, .row = readout->benchmark,
                            .rules = benchmark ? &benchmark->rules : NULL};
    return format && format_read(format, &output, readout->readings, readout->remarks, error);
}

static bool read_phases(const Benchmark *benchmark, const GString *bytes, Readout *readout,
                        GError **error)
{
    g_autofree char *text = text_decode(bytes->str, bytes->len);
    g_autoptr(Breakdown) breakdown = breakdown_new();
    FOR_EACH (const Phase, phase, benchmark->phases) {
        if (!breakdown_scan(breakdown, phase, text, error))
            return false;
        if (!breakdown_has(breakdown, phase))
            g_ptr_array_add(readout->remarks,
                            g_strdup_printf("the pattern of `%s` matches nothing", phase->name));
    }
    breakdown_add_readings(breakdown, NAN, readout->readings);
    readout->total = breakdown_total(breakdown, breakdown_accounted(breakdown));
    g_autoptr(Facts) disagreements = breakdown_cross_check(breakdown);
    FOR_EACH (const Fact, disagreement, disagreements)
        g_ptr_array_add(readout->remarks, g_strdup(disagreement->value));
    return true;
}

/* A benchmark may have a format and phases, and the file be only one of its two outputs. */
static bool read_file(const char *path, const char *format, const Benchmark *benchmark,
                      Readout *readout, GError **error)
{
    g_autoptr(GString) bytes = file_read(path, OUTPUT_LIMIT, error);
    if (!bytes)
        return false;
    if (benchmark && !read_phases(benchmark, bytes, readout, error))
        return fail_within(error, "%s: ", path);
    g_autoptr(GError) refusal = NULL;
    if (format && !read_format(format, benchmark, bytes, readout, &refusal)) {
        if (readout->readings->len == 0)
            return fail(error, "%s: %s", path, refusal->message);
        g_ptr_array_add(readout->remarks, g_strdup(refusal->message));
    }
    return readout->readings->len > 0 ||
           fail(error, "%s: no pattern in `phases:` matches anything in it", path);
}

static const Benchmark *find_benchmark(const Config *config, const char *name, bool has_format,
                                       GError **error)
{
    const Benchmark *benchmark = config_benchmark(config, name);
    if (benchmark && (has_format || benchmark->format || benchmark->phases->len > 0))
        return benchmark;
    g_auto(GStrv) names = NULL;
    FOR_EACH (const Benchmark, other, config->benchmarks)
        strv_add(&names, other->name);
    g_autofree char *known = strv_summary(names, 10);
    if (benchmark)
        fail(error, "benchmark `%s` has neither `format` nor `phases`", name);
    else
        fail(error, "the config has no benchmark `%s`, only %s", name, known);
    return NULL;
}

static bool show(const Readout *readout, const char *json_path, GError **error)
{
    g_autoptr(cJSON) document = json_path ? readout_json(readout) : NULL;
    if (json_path && !json_write(document, json_path, error))
        return false;
    if (json_takes_stdout(json_path)) {
        FOR_EACH (const char, remark, readout->remarks)
            log_line("%s", remark);
        return true;
    }
    g_autofree char *text = readout_text(readout, stdout_wants_colour());
    return stdout_print(text, error);
}

static bool parse_file(const char *path, const char *format, const Benchmark *benchmark,
                       const char *json_path, GError **error)
{
    if (format && !format_find(format, error))
        return false;
    g_autoptr(Readings) readings = record_list_new();
    g_autoptr(GPtrArray) remarks = g_ptr_array_new_with_free_func(g_free);
    Readout readout = {benchmark ? benchmark->name : NULL, readings, remarks, NAN};
    if (!read_file(path, format || !benchmark ? format : benchmark->format, benchmark, &readout,
                   error))
        return false;
    readout_apply_rules(&readout, benchmark ? &benchmark->rules : NULL);
    return show(&readout, json_path, error);
}

static int parse(GStrv *arguments, GError **error)
{
    g_autofree char *format = NULL, *name = NULL, *config_path = NULL, *json_path = NULL;
    const GOptionEntry options[] = {
        OPTION_TEXT("format", &format, "FORMAT", "The harness that wrote the file"),
        OPTION_TEXT("benchmark", &name, "NAME", "Read it with this benchmark's format and phases"),
        OPTION_CONFIG(&config_path),
        OPTION_JSON(&json_path),
        {0},
    };
    if (!command_parse(&command_parse_output, options, arguments, error))
        return EXIT_ERROR;
    if (g_strv_length(*arguments) != 1 || (!format && !name)) {
        g_auto(GStrv) formats = format_names();
        g_autofree char *known = g_strjoinv(", ", formats);
        fail(error, "give one file (- is standard input), and --benchmark or --format (%s)", known);
        return EXIT_ERROR;
    }

    g_autoptr(Config) config =
        name ? config_load(config_path ? config_path : CONFIG_FILE, error) : NULL;
    const Benchmark *benchmark = config ? find_benchmark(config, name, format, error) : NULL;
    if (name && !benchmark)
        return EXIT_ERROR;
    return parse_file(**arguments, format, benchmark, json_path, error) ? 0 : EXIT_ERROR;
}

const Command command_parse_output = {
    .name = "parse",
    .arguments = "FILE",
    .summary = "Show the metrics that a harness's output or a log holds",
    .example = "noisegate parse --format google-benchmark micro.json",
    .run = parse,
};
