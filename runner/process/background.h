#pragma once

#include "runner/process/process.h"

/* A command left running, with both streams appended to a new file. */
typedef struct Background Background;
Background *process_start(const Process *process, const char *log_path, GError **error);
bool process_running(Background *background);

/* Gives it `grace` seconds to end by itself, then some after SIGTERM, then kills and frees it.
 * Returns the peak memory of its largest process, in bytes. */
double process_stop(Background *background, double grace);
