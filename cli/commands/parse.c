#include "cli/command.h"
#include "report/readout.h"
#include "runner/formats/saved.h"
#include "util/list.h"
#include "util/log.h"

#include <math.h>

static bool show(const Readout *readout, const char *json_path, GError **error)
{
    FOR_EACH (const char, remark, json_takes_stdout(json_path) ? readout->remarks : NULL)
        log_line("%s", remark);
    g_autoptr(cJSON) json = json_path ? readout_json(readout) : NULL;
    g_autofree char *text = readout_text(readout, stdout_wants_colour());
    return command_print(text, json, json_path, error);
}

static bool parse_file(const char *path, const char *format_name, const Benchmark *benchmark,
                       const char *json_path, GError **error)
{
    format_name = format_name || !benchmark ? format_name : benchmark->format;
    const Format *format = format_name ? format_find(format_name, error) : NULL;
    if (format_name && !format)
        return false;
    g_autoptr(Readings) readings = record_list_new();
    g_autoptr(GPtrArray) remarks = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *folder = g_get_current_dir();
    Readout readout = {benchmark ? benchmark->name : NULL, readings, remarks, NAN};
    HarnessOutput settings = {.root = folder,
                              .row = readout.benchmark,
                              .rules = benchmark ? &benchmark->rules : NULL,
                              .benchmark = benchmark};
    if (!saved_read(path, format, settings, readings, remarks, &readout.total, error))
        return false;
    readout_apply_rules(&readout, settings.rules);
    return show(&readout, json_path, error);
}

bool command_parse_output(Call *call, GError **error)
{
    const char *format = NULL, *name = NULL, *config_path = NULL, *json_path = NULL;
    const GOptionEntry options[] = {
        OPTION_TEXT("format", &format, "FORMAT", "The harness that wrote the file"),
        OPTION_TEXT("benchmark", &name, "NAME", "Read it with this benchmark's settings"),
        OPTION_CONFIG(&config_path),
        OPTION_JSON(&json_path),
        {0},
    };
    if (!command_parse(call, options, error))
        return false;
    if (g_strv_length(call->arguments) != 1 || (!format && !name)) {
        g_autofree char *known = g_strjoinv(", ", (GStrv)format_names);
        return fail(error, "give one file (- is standard input), and --benchmark or --format (%s)",
                    known);
    }

    g_autoptr(Config) config = name ? config_load(config_path, error) : NULL;
    const Benchmark *benchmark = config ? config_reader(config, name, format, error) : NULL;
    if (name && !benchmark)
        return false;
    return parse_file(*call->arguments, format, benchmark, json_path, error);
}
