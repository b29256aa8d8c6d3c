/* Where two outputs part, and by how much. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *data; /* any bytes; not terminated */
    size_t size;
} Bytes;

typedef struct {
    double absolute, relative;
} Deviation;

/* Each is NULL if the two agree, and otherwise says where they first do not: a line that gives the
 * place, then a line from each, after its label. */

char *difference_exact(const Bytes outputs[2], const char *const labels[2]);

/* Decimal numbers may be apart by absolute + relative × |first|, and blanks do not count,
 * since columns are padded. All else has to be equal. Raises `largest` as far as the
 * outputs can be lined up. */
char *difference_beyond(const Bytes outputs[2], const char *const labels[2], Deviation allowed,
                        Deviation *largest);
