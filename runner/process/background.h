#pragma once

#include "runner/process/process.h"

/* A command left running, with both streams appended to a new file. */
typedef struct Background Background;
Background *process_start(const Process *process, const char *log_path, GError **error);

/* Whether it is still there after that many seconds. */
bool process_running(Background *background, double seconds);

/* Everything that the command starts descends from this process. */
pid_t process_launcher(const Background *background);

/* Gives it `grace` seconds to end by itself, and then sends SIGTERM. */
void process_dismiss(Background *background, double grace);

/* After process_dismiss: waits some seconds for its end, then kills and frees it. Returns the peak
 * memory of its largest process, in bytes. */
double process_stop(Background *background);
