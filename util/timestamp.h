/* Moments as Unix seconds, from and to the text that people and other tools write. */
#pragma once

#include "util/error.h"

/* ISO 8601, in which the time or its seconds may be left out and UTC is assumed, or Unix time in
 * seconds or milliseconds. Other orders of day and month are ambiguous, and refused. */
bool timestamp_parse(const char *text, gint64 *seconds, GError **error);

/* In UTC, by a g_date_time_format pattern. */
char *timestamp_format(gint64 seconds, const char *pattern);

#define TIMESTAMP_DAY "%F"
#define TIMESTAMP_MINUTE "%F %R"
#define TIMESTAMP_ISO "%FT%TZ"
