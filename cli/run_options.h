/* The options that all the subcommands that measure have. */
#pragma once

#include "cli/command.h"
#include "engine/deliver.h"
#include "engine/pipeline.h"

typedef struct {
    char *config, *threshold, *precision, *seed, *note;
    Delivery delivery;
    GStrv only;
    gboolean fresh;
    double threshold_value;
} RunOptions;

void run_options_clear(RunOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunOptions, run_options_clear)

#define RUN_OPTIONS(options)                                                                       \
    OPTION_TEXTS("only", &(options).only, "GLOB", "Run only the benchmarks that match"),           \
        OPTION_TEXT("threshold", &(options).threshold, "2%",                                       \
                    "The smallest change worth failing for"),                                      \
        OPTION_TEXT("precision", &(options).precision, "0.5%",                                     \
                    "Go on until each gated change is known this well"),                           \
        OPTION_TEXT("seed", &(options).seed, "N", "Draw the order of the pairs from this seed"),   \
        OPTION_TEXT("note", &(options).note, "TEXT", "Keep a hypothesis or conclusion with it"),   \
        OPTION_CONFIG(&(options).config), OPTION_DB(&(options).delivery.db),                       \
        OPTION_JSON(&(options).delivery.json)

#define OPTION_FRESH(options)                                                                      \
    OPTION_FLAG("fresh", &(options).fresh, "Build from scratch, with no kept build")

#define OPTION_YARDSTICK(yardstick)                                                                \
    OPTION_TEXT("benchmarks-from", &(yardstick).revision, "REV",                                   \
                "Take the config and the harness files from this commit")

/* Checks the options and points the request at them. */
bool run_options_apply(RunOptions *options, Request *request, GError **error);

/* Runs the mode, on the commits that the event names if `actions` is not NULL. */
Result *run_options_gate(RunOptions *options, const Mode *mode, Actions *actions, Request *request);
