/* The few rows that a terminal and a comment show of a comparison, worst first:
 *
 *   - every gated row that fails, is undecided or is new;
 *   - up to five others that changed;
 *   - beneath a case that changed, the parts that account for it;
 *   - with a row of a sweep, its other sizes.
 *
 * The rest is counted. */
#pragma once

#include "report/view.h"

typedef struct {
    guint least_lines;  /* a shorter table is filled up, but with kernels only for G_MAXUINT */
    guint most_lines;   /* a table that is this long takes no more, whatever their verdict */
    guint longest_name; /* a longer one loses its middle, unless that tells it from another */
} DigestOptions;

/* The name of a part or a size continues that of the row or sweep above it. */
typedef enum { LINE_ROW, LINE_PART, LINE_SWEEP, LINE_SIZE, LINE_PART_OF_SIZE } LineKind;

typedef struct {
    LineKind kind;
    const Row *row; /* NULL for LINE_SWEEP, which is a title */
    char *name;
    char *cause; /* like the remark, it is "" where another line says as much */
    const char *remark;
} DigestLine;

typedef struct {
    GPtrArray *rows;  /* of Row: all of them */
    GPtrArray *shown; /* of DigestLine */
    GPtrArray *rest;  /* of DigestLine */
    char *summary;    /* of the rest: "115 improved, 177 unchanged, 2 not gated" */
} Digest;

Digest *digest_new(const Comparison *comparison, const DigestOptions *options);
void digest_free(Digest *digest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Digest, digest_free)
