/* The options with which the commands that read a database choose what to show. */
#pragma once

#include "cli/command.h"
#include "store/history.h"

typedef struct {
    const char *db, *project, *branch, *machine, *since, *until;
    const char *threshold; /* for those that also take OPTION_SMALLEST_CHANGE */
    double threshold_value;
} FilterOptions;

#define FILTER_OPTIONS(options)                                                                    \
    OPTION_TEXT("project", &(options).project, "NAME", "Only this project, of several"),           \
        OPTION_TEXT("branch", &(options).branch, "NAME", "Only this branch"),                      \
        OPTION_TEXT("machine", &(options).machine, "TEXT", "Only machines whose name holds TEXT"), \
        OPTION_TEXT("since", &(options).since, "WHEN", "From this tag, commit, date or age: 30d"), \
        OPTION_TEXT("until", &(options).until, "WHEN", "Up to this tag, commit, date or age"),     \
        OPTION_DB(&(options).db)
#define OPTION_SMALLEST_CHANGE(options)                                                            \
    OPTION_TEXT("threshold", &(options).threshold, "1%", "The smallest change worth naming")

/* Opens the database for reading, sets `threshold_value`, and points the filter at the options and
 * at `globs`. */
Store *filter_open(FilterOptions *options, GStrv globs, SeriesFilter *filter, GError **error);

/* A date or time, or an age such as "90d": in hours, days, weeks or years. */
bool moment_parse(const char *option, const char *text, gint64 *seconds, GError **error);
