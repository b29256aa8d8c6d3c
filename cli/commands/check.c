#include "cli/run_options.h"
#include "report/readout.h"
#include "report/text.h"
#include "util/list.h"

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
    const Comparison *comparison = result->comparisons->pdata[0];
    g_autoptr(cJSON) json = readout_json(comparison->metrics);
    cJSON *findings = cJSON_AddArrayToObject(json, "findings");
    FOR_EACH (const Finding, finding, comparison->findings)
        record_write(&finding_type, finding, json_add_item(findings));
    g_autofree char *text = report_check(result, stdout_wants_colour());
    call->status = result->verdict >= RUN_INVALID ? result_exit_code(result) : 0;
    return command_print(text, json, options.delivery.json, error);
}
