#include "cli/gating.h"
#include "runner/cancel.h"

static int calibrate(GStrv *arguments, GError **error)
{
    g_auto(GatingOptions) options = {0};
    g_autofree char *head = NULL;
    gboolean dirty = FALSE;
    const GOptionEntry entries[] = {
        OPTION_TEXT("head", &head, "REV", "Measure this, not HEAD"),
        OPTION_FLAG("dirty", &dirty, "Include uncommitted work"),
        GATING_OPTIONS(options),
        {0},
    };
    Request request = {.kind = KIND_CALIBRATE};
    if (!command_parse(&command_calibrate, entries, arguments, error) ||
        !gating_request(&options, &request, error))
        return EXIT_ERROR;
    request.head = head;
    request.dirty = dirty;

    cancel_install();
    g_autoptr(Result) result = pipeline_run(&request);
    return gating_deliver(result, &options);
}

const Command command_calibrate = {
    .name = "calibrate",
    .summary = "Measure head against itself: this machine's noise and smallest visible change",
    .example = "noisegate calibrate --only decode",
    .run = calibrate,
};
