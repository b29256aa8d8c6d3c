#include "cli/command.h"
#include "report/readout.h"
#include "runner/formats/saved.h"
#include "util/list.h"
#include "util/log.h"

#include <math.h>

/* With the roles and directions that a gate would give them. Remarks on what it would refuse. */
static GPtrArray *metrics_of(const Readings *readings, const HarnessOutput *settings, double total,
                             GPtrArray *remarks)
{
    GPtrArray *metrics = record_list_new();
    bool remarked = false;
    FOR_EACH (const Reading, reading, readings) {
        Metric *metric = record_append(metrics, &metric_type);
        metric->id = reading_id(reading, settings->row);
        metric->unit = g_strdup(reading->unit);
        metric->timer = g_strdup(reading->timer);
        metric->source = reading->source;
        metric->value[SIDE_HEAD] = reading->value;
        metric->share = total > 0 ? reading->value / total : NAN;
        metric->better =
            rules_direction(settings->rules, metric->id, reading->source, reading->better);
        metric->gated = rules_gate(settings->rules, metric->id, reading->role == ROLE_TOTAL);
        metric->derived = reading->role == ROLE_DERIVED && !metric->gated;
        if (!metric->gated || metric->better != BETTER_UNKNOWN || remarked)
            continue;
        remarked = true;
        g_ptr_array_add(remarks,
                        g_strdup_printf("a gate would refuse %s, since its direction is unknown; "
                                        "name it under `lower_is_better:` or `higher_is_better:`",
                                        metric->id));
    }
    return metrics;
}

static bool show(const GPtrArray *metrics, const GPtrArray *remarks, const char *json_path,
                 GError **error)
{
    g_autoptr(cJSON) json = readout_json(json_path ? metrics : NULL);
    cJSON *list = cJSON_AddArrayToObject(json, "remarks");
    FOR_EACH (const char, remark, remarks) {
        cJSON_AddItemToArray(list, json_text(remark));
        if (json_takes_stdout(json_path))
            log_line("%s", remark);
    }
    g_autoptr(GString) text = g_string_new(NULL);
    readout_append(text, metrics, remarks, stdout_wants_colour());
    return command_print(text->str, json, json_path, error);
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
    double total = NAN;
    HarnessOutput settings = {.root = folder,
                              .row = benchmark ? benchmark->name : NULL,
                              .rules = benchmark ? &benchmark->rules : NULL,
                              .benchmark = benchmark};
    if (!saved_read(path, format, settings, readings, remarks, &total, error))
        return false;
    g_autoptr(GPtrArray) metrics = metrics_of(readings, &settings, total, remarks);
    return show(metrics, remarks, json_path, error);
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
