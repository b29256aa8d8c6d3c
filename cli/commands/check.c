#include "cli/run_options.h"
#include "report/text.h"
#include "util/list.h"

static cJSON *to_json(const Comparison *comparison)
{
    cJSON *document = cJSON_CreateObject();
    cJSON *metrics = cJSON_AddArrayToObject(document, "metrics");
    FOR_EACH (const Metric, metric, comparison->metrics) {
        cJSON *row = cJSON_CreateObject();
        json_add_text(row, "id", metric->id);
        json_add_text(row, "unit", metric->unit);
        json_add_text(row, "better", better_names[metric->better]);
        json_add_number(row, "value", metric->value[SIDE_HEAD]);
        cJSON_AddItemToObjectCS(row, "gated", cJSON_CreateBool(metric->gated));
        cJSON_AddItemToArray(metrics, row);
    }
    cJSON *findings = cJSON_AddArrayToObject(document, "findings");
    FOR_EACH (const Finding, finding, comparison->findings)
        cJSON_AddItemToArray(findings, record_write(&finding_type, finding, cJSON_CreateObject()));
    return document;
}

bool command_check(Call *call, GError **error)
{
    RunOptions options = {{.dirty = true}};
    const GOptionEntry entries[] = {
        OPTION_ONLY(options),
        OPTION_FRESH(options),
        OPTION_CONFIG(&options.request.config_path),
        OPTION_JSON(&options.delivery.json),
        {0},
    };
    if (!run_options_parse(call, entries, &options, error))
        return false;
    g_autoptr(Result) result = pipeline_run(&mode_check, &options.request);
    g_autoptr(cJSON) json = to_json(result->comparisons->pdata[0]);
    g_autofree char *text = report_check(result, stdout_wants_colour());
    call->status = result->verdict >= RUN_INVALID ? result_exit_code(result) : 0;
    return command_print(text, json, options.delivery.json, error);
}
