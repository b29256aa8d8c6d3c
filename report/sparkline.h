#pragma once

#include <glib.h>

/* Values as at most `width` block characters, "▁▁▂▇█". With more values than that, a character
 * shows the median of its share. The height spans at least 5% of the values' size, so that a quiet
 * series looks flat. */
char *sparkline(const double *values, guint count, guint width);
