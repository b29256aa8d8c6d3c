#include "cli/run_options.h"
#include "report/text.h"
#include "runner/process/cancel.h"
#include "util/list.h"
#include "util/log.h"

static cJSON *to_json(const Comparison *comparison)
{
    cJSON *document = cJSON_CreateObject();
    cJSON *metrics = cJSON_AddArrayToObject(document, "metrics");
    FOR_EACH (const Metric, metric, comparison->metrics) {
        cJSON *row = cJSON_CreateObject();
        cJSON_AddItemToObjectCS(row, "id", json_text(metric->id));
        cJSON_AddItemToObjectCS(row, "unit", json_text(metric->unit));
        cJSON_AddItemToObjectCS(row, "better", json_text(better_names[metric->better]));
        cJSON_AddItemToObjectCS(row, "value", json_number(metric->value[SIDE_HEAD]));
        cJSON_AddItemToObjectCS(row, "gated", cJSON_CreateBool(metric->gated));
        cJSON_AddItemToArray(metrics, row);
    }
    cJSON *findings = cJSON_AddArrayToObject(document, "findings");
    FOR_EACH (const Finding, finding, comparison->findings)
        cJSON_AddItemToArray(findings, record_write(&finding_type, finding, cJSON_CreateObject()));
    return document;
}

static int check(GStrv *arguments, GError **error)
{
    g_auto(RunOptions) options = {0};
    const GOptionEntry entries[] = {
        OPTION_TEXTS("only", &options.only, "GLOB", "Run only the benchmarks that match"),
        OPTION_FRESH(options),
        OPTION_CONFIG(&options.config),
        OPTION_JSON(&options.delivery.json),
        {0},
    };
    Request request = {.dirty = true};
    if (!command_parse(&command_check, entries, arguments, error) ||
        !run_options_apply(&options, &request, error))
        return EXIT_ERROR;

    cancel_install();
    g_autoptr(Result) result = pipeline_run(&mode_check, &request);
    const char *json = options.delivery.json;
    g_autoptr(cJSON) document = json ? to_json(result->comparisons->pdata[0]) : NULL;
    g_autofree char *report = report_check(result, stdout_wants_colour());
    log_clear();
    if ((!json_takes_stdout(json) && !stdout_print(report, error)) ||
        (json && !json_write(document, json, error)))
        return EXIT_ERROR;
    return result->verdict >= RUN_INVALID ? result_exit_code(result) : 0;
}

const Command command_check = {
    .name = "check",
    .summary = "Build the work tree, run each benchmark once, and show what a gate would measure",
    .example = "noisegate check --only decode",
    .run = check,
};
