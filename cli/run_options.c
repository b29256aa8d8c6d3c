#include "cli/run_options.h"

#include "config/values.h"
#include "engine/actions.h"
#include "runner/process/cancel.h"

bool run_options_parse(Call *call, const GOptionEntry *entries, RunOptions *options, GError **error)
{
    if (!command_parse(call, entries, error))
        return false;
    Request *request = &options->request;
    guint64 seed = g_random_int();
    if (options->seed &&
        !g_ascii_string_to_unsigned(options->seed, 10, 0, G_MAXUINT32, &seed, NULL))
        return fail(error, "--seed: `%s` is not a whole number from 0 to %u", options->seed,
                    G_MAXUINT32);
    if (options->threshold &&
        !value_percentage(options->threshold, &options->threshold_value, error))
        return fail_within(error, "--threshold: ");
    if (options->precision && !value_percentage(options->precision, &request->precision, error))
        return fail_within(error, "--precision: ");
    request->threshold = options->threshold ? &options->threshold_value : NULL;
    request->seed = (guint32)seed;
    cancel_install();
    return true;
}

Result *run_options_gate(RunOptions *options, const Mode *mode, Actions *actions)
{
    Request *request = &options->request;
    g_autoptr(GError) refusal = NULL;
    Result *result;
    if (actions_request(actions, &options->delivery, request, &refusal)) {
        result = pipeline_run(mode, request);
    } else {
        result = request_result(request, KIND_RUN);
        comparison_report_error(result->comparisons->pdata[0], NULL, refusal);
        result_conclude(result);
    }
    /* A run that broke before it read a config still has to find its own gate's comment. */
    if (actions && !result->config && !result->gate)
        result->gate = request_gate_on_disk(request);
    return result;
}
