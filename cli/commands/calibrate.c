#include "cli/run_options.h"
#include "runner/process/cancel.h"

/* Enough for the noise to show its shape. */
#define CALIBRATION_PAIRS 44

static int calibrate(GStrv *arguments, GError **error)
{
    g_auto(RunOptions) options = {0};
    g_autofree char *head = NULL;
    gboolean dirty = FALSE;
    const GOptionEntry entries[] = {
        OPTION_TEXT("head", &head, "REV", "Measure this, not HEAD"),
        OPTION_FLAG("dirty", &dirty, "Include uncommitted work"),
        RUN_OPTIONS(options),
        {0},
    };
    Request request = {.least_pairs = CALIBRATION_PAIRS};
    if (!command_parse(&command_calibrate, entries, arguments, error) ||
        !run_options_apply(&options, &request, error))
        return EXIT_ERROR;
    request.head = head;
    request.dirty = dirty;
    request.fresh = true; /* two builds are what it compares */

    cancel_install();
    g_autoptr(Result) result = pipeline_run(&mode_calibrate, &request);
    request_note_repeat(&request, result);
    return deliver(result, &options.delivery);
}

const Command command_calibrate = {
    .name = "calibrate",
    .summary = "Measure head against itself: this machine's noise and smallest visible change",
    .example = "noisegate calibrate --only decode",
    .run = calibrate,
};
