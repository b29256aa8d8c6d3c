#include "cli/run_options.h"

/* Enough for the noise to show its shape. */
#define CALIBRATION_PAIRS 44

bool command_calibrate(Call *call, GError **error)
{
    /* Two builds are what it compares, so neither may be a kept one. */
    RunOptions options = {{.fresh = true, .least_pairs = CALIBRATION_PAIRS}};
    const GOptionEntry entries[] = {HEAD_OPTIONS(options), RUN_OPTIONS(options), {0}};
    if (!run_options_parse(call, entries, &options, error))
        return false;
    g_autoptr(Result) result = pipeline_run(&mode_calibrate, &options.request);
    call->status = deliver(result, &options.delivery);
    return true;
}
