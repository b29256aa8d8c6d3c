/* The options with which the commands that read a database choose what to show. */
#pragma once

#include "cli/command.h"
#include "store/history.h"

typedef struct {
    const char *db, *project, *branch, *machine, *since, *until;
    const char *threshold; /* for those that also take OPTION_SMALLEST_CHANGE */
    double threshold_value;
} FilterOptions;

#define OPTION_PROJECT(variable)                                                                   \
    OPTION_TEXT("project", variable, "NAME", "Only this project, of several")
#define OPTION_MACHINE(variable)                                                                   \
    OPTION_TEXT("machine", variable, "TEXT", "Only machines whose name holds TEXT")
#define FILTER_OPTIONS(options)                                                                    \
    OPTION_PROJECT(&(options).project),                                                            \
        OPTION_TEXT("branch", &(options).branch, "NAME", "Only this branch"),                      \
        OPTION_MACHINE(&(options).machine),                                                        \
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

/* The position of a commit that the database has, by its id or by any name that the clone knows. */
bool commit_parse(Store *store, const char *text, gint64 *position, GError **error);
