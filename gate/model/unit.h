/* Units as harnesses spell them, reduced to seconds and bytes so that two sides compare. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum { BETTER_UNKNOWN, BETTER_LOWER, BETTER_HIGHER } Better;
extern const char *const better_names[];

typedef struct {
    char name[64]; /* "s", "bytes", "bytes/s", "tokens/s", or as much of the text as fits */
    double scale;  /* a value in the unit that was parsed, times this, is in `name` */
    Better better; /* where the unit settles it */
} Unit;

#define UNIT_SECONDS "s"
#define UNIT_BYTES "bytes"

Unit unit_parse(const char *text);

/* `value` in the unit's `name`, such that 1000 µs and 1 ms come to the very same number. */
double unit_convert(Unit unit, double value);

bool unit_is_time(const char *text);
