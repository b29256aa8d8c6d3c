/* Numbers as a person wants to read them. Each gives "" for NaN. */
#pragma once

#include <glib.h>

/* How many digits of a commit id are shown. */
#define SHORT_COMMIT 12

/* Four significant digits in a fitting unit: "3.322 µs", "1.204 GiB", "812.5 tokens/s". */
char *figure_quantity(double value, const char *unit);

/* The unit in which figure_quantity shows `value` ("µs", "GiB"), and its `size` in `unit`. */
char *figure_unit(double value, const char *unit, double *size);

/* "+5.2%", "-0.48%", "0.0%". */
char *figure_change(double fraction);

/* The same without a sign. */
char *figure_share(double fraction);

/* "[+4.1%, +6.0%]". */
char *figure_interval(double low, double high);
