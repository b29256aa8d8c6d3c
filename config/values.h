/* Quantities as people type them, in the config and on the command line. */
#pragma once

#include "util/error.h"

/* "2%" or "2 %", as a fraction. A bare number is refused: it could be either. */
bool value_percentage(const char *text, double *fraction, GError **error);

/* "90s", "1.5 min", "2h" or "500ms"; a bare number is seconds. */
bool value_duration(const char *text, double *seconds, GError **error);

bool value_number(const char *text, double *number, GError **error);

bool value_variable_name(const char *text, GError **error);
