/* The files that a warm-up's processes ran, loaded or were given. */
#pragma once

#include "runner/measure/probe.h"
#include "runner/process/exec_log.h"

/* Sets the variables that make the execution keep a log. They would slow a timed one down. */
bool used_files_watch(Execution *execution, GError **error);

/* As exec_log_read. */
GPtrArray *used_files_read(const Execution *execution, GError **error);
