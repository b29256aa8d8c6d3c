/* Standard output. Progress goes to standard error, through util/log.h. */
#pragma once

#include "util/error.h"

/* Whether a --json argument claims standard output, which must then hold nothing else. */
bool json_takes_stdout(const char *json_path);

/* Whether standard output is a terminal that wants colour. */
bool stdout_wants_colour(void);

/* Writes to standard output. */
bool stdout_print(const char *text, GError **error);
