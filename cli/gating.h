/* What the subcommands that measure have in common: their options, and what becomes of a result. */
#pragma once

#include "cli/command.h"
#include "cli/pipeline.h"

typedef struct {
    char *config, *db, *json, *threshold, *seed, *note;
    GStrv only;
    double threshold_value;
} GatingOptions;

void gating_options_clear(GatingOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GatingOptions, gating_options_clear)

#define GATING_OPTIONS(options)                                                                    \
    OPTION_TEXTS("only", &(options).only, "GLOB", "Run only the benchmarks that match"),           \
        OPTION_TEXT("threshold", &(options).threshold, "2%",                                       \
                    "The smallest change worth failing for"),                                      \
        OPTION_TEXT("seed", &(options).seed, "N", "Draw the order of the pairs from this seed"),   \
        OPTION_TEXT("note", &(options).note, "TEXT", "Keep a hypothesis or conclusion with it"),   \
        OPTION_CONFIG(&(options).config), OPTION_DB(&(options).db), OPTION_JSON(&(options).json)

/* Checks the options and points the request at them. */
bool gating_request(GatingOptions *options, Request *request, GError **error);

/* Stores the result, writes its file and prints it. One of the three failing does not stop the
 * others; it is added to the result as an error. Returns the exit status. */
int gating_deliver(Result *result, const GatingOptions *options);
