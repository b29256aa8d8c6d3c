/* Getting the tracer into a program, which takes nothing but environment variables. */
#pragma once

#include "runner/gpu/limits.h"
#include "util/facts.h"

/* The tracer's path. Fails if it was not built, or if a profiler already has its place. */
char *injection_find_tracer(GError **error);

/* The variables that have `tracer` write to `folder`. */
Facts *injection_variables(const char *tracer, const char *folder);

/* Adds what a command needs beside its copies, if its warm-up used the GPU from so many processes.
 */
bool injection_add_for_copy(Facts *variables, guint processes, GError **error);

/* The path of the CUPTI that the tracer gives a program which brings none. */
char *injection_find_cupti(const char *tracer, GError **error);

/* Traces some launches of this process's own, which must not have started CUDA yet. */
bool injection_try(const char *tracer, GpuLimits *limits, GError **error);

/* The value of TRACER_RANGES_VARIABLE for these globs of ranges. */
char *injection_range_patterns(char *const *ranges);
