/* Telling a harness which cases to run, in its own syntax.
 *
 * A filter may take in more cases than were asked for, which costs only time. So a name that the
 * syntax cannot spell is widened, if need be to all cases. */
#pragma once

#include <stdbool.h>

typedef struct {
    /* The part of a filter that takes one case or, unless `whole`, all whose names begin with
     * `name`. NULL if the syntax cannot say that. It may change `name`. */
    char *(*term)(char *name, bool whole);
    const char *joint; /* stands between two terms */
    const char *all;   /* the filter that takes every case */
    bool words;        /* the filter is several arguments, and not one */
} CaseFilter;

extern const CaseFilter filter_google_benchmark, filter_go, filter_cargo, filter_pytest,
    filter_catch2, filter_nvbench;

/* `cases` are names as the format's reader gives them. From a `*` or `?` on, any ending will do.
 * NULL stands for all cases. */
char *case_filter_text(const CaseFilter *filter, char *const *cases);
