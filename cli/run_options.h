/* The options of the subcommands that measure. Most go straight into the request. */
#pragma once

#include "cli/command.h"
#include "engine/deliver.h"
#include "engine/pipeline.h"

typedef struct {
    Request request;
    Delivery delivery;
    const char *threshold, *precision, *seed; /* as typed */
    double threshold_value;
} RunOptions;

// clang-format off
#define RUN_OPTIONS(options) \
    OPTION_ONLY(options), \
    OPTION_TEXT("threshold", &(options).threshold, "2%", "The smallest change worth failing for"), \
    OPTION_TEXT("precision", &(options).precision, "0.5%", \
                "Go on until each gated change is known this well"), \
    OPTION_TEXT("seed", &(options).seed, "N", "Draw the order of the pairs from this seed"), \
    OPTION_TEXT("note", &(options).request.note, "TEXT", "Keep a hypothesis or conclusion with it"), \
    OPTION_CONFIG(&(options).request.config_path), \
    OPTION_DB(&(options).delivery.db), \
    OPTION_JSON(&(options).delivery.json)

/* Of `run` and `build`: the change to gate. */
#define CHANGE_OPTIONS(options) \
    OPTION_TEXT("base", &(options).request.base, "REV", "Take this as base, not the merge base"), \
    HEAD_OPTIONS(options), \
    OPTION_FRESH(options), \
    OPTION_TEXTS("accept", &(options).request.accept, "SPEC", \
                 "Accept a change, as in 'decode* 8% bounds checks'"), \
    OPTION_FLAG("no-comment", &(options).delivery.no_comment, "Under GitHub Actions, post no comment")

#define HEAD_OPTIONS(options) \
    OPTION_TEXT("head", &(options).request.head, "REV", "Take this as head, not HEAD"), \
    OPTION_FLAG("dirty", &(options).request.dirty, "Include uncommitted work")

#define OPTION_ONLY(options) \
    OPTION_TEXTS("only", &(options).request.only, "GLOB", "Run only the benchmarks that match")
#define OPTION_FRESH(options) \
    OPTION_FLAG("fresh", &(options).request.fresh, "Build from scratch: not kept, not incremental")
#define OPTION_YARDSTICK(options) \
    OPTION_TEXT("benchmarks-from", &(options).request.yardstick, "REV", \
                "Take the config and the harness files from this commit")
// clang-format on

/* command_parse, for a table with these options. From then on, a signal ends the run in order. */
bool run_options_parse(Call *call, const GOptionEntry *entries, RunOptions *options,
                       GError **error);

/* Runs the mode, on the commits that the event names if `actions` is not NULL. */
Result *run_options_gate(RunOptions *options, const Mode *mode, Actions *actions);
