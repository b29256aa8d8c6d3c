/* Moments as Unix seconds, from and to the text that people and other tools write. */
#pragma once

#include "util/error.h"

/* ISO 8601, in which the time or its seconds may be left out and UTC is assumed, or Unix time in
 * seconds or milliseconds. Other orders of day and month are ambiguous, and refused. */
bool timestamp_parse(const char *text, gint64 *seconds, GError **error);

/* Each value is the length of its text: "2026-05-31", "2026-05-31 09:30", "2026-05-31T09:30:00Z".
 */
typedef enum { TIMESTAMP_DAY = 10, TIMESTAMP_MINUTE = 16, TIMESTAMP_ISO = 20 } TimestampForm;

/* In UTC. */
char *timestamp_format(gint64 seconds, TimestampForm form);
