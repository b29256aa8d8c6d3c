/* Where a total's added time went. The *parts* of BENCHMARK:MEASURE are the times whose ids start
 * with BENCHMARK/, such as its kernels. Each is weighed by how often it ran. */
#pragma once

#include "gate/verdict/parts.h"
#include "report/html/markup.h"

typedef struct {
    const char *id;
    const char *page;     /* of its series; may be NULL */
    double before, after; /* seconds, for one launch; NaN where it did not exist */
    double added;         /* over all its launches */
    const char *name;     /* to show in place of its id; may be NULL */
} Part;

/* What the ids of a total's parts start with. */
char *parts_prefix(const char *total);

/* Sorts an array of Part, and lists those that added the most. It writes nothing for none. */
void html_parts(GString *out, const char *title, GArray *parts);
