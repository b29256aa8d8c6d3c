/* One file that a benchmark wrote earlier, read as a gate would have read it. */
#pragma once

#include "runner/formats/formats.h"

/* Reads it with `format`, which may be NULL, and with the patterns of the benchmark in `settings`,
 * whose bytes are not used. The file may be only one of the benchmark's outputs, so what finds
 * nothing in it is a remark, as long as something else does. `total` is what the shares of its
 * phases are of. */
bool saved_read(const char *path, const Format *format, HarnessOutput settings, Readings *readings,
                GPtrArray *remarks, double *total, GError **error);
