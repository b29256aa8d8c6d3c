/* Lines of source code, as line tables and profilers name them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Some of the time that is to be explained. Only the ratios of weights mean anything. */
typedef struct {
    const char *frames; /* interned: "PATH:LINE\n" for the code, then for each of its callers */
    double weight;
} Cost;

/* A line of head's own sources. */
typedef struct {
    const char *file; /* interned, and relative to the tree; NULL if no line is known */
    guint number;
    bool touched; /* by the change */
} SourceLine;

#define LIKELIEST_LINE "The likeliest line is %s:%u."

static inline GArray *costs_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Cost));
}
