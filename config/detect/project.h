/* Finding a harness that noisegate knows, and how to build and run it: a file here for each. Build
 * files are searched with patterns and not parsed. A program's name proves nothing, so without a
 * harness there is no draft.
 *
 * The gate repeats every process and does its own statistics, so harnesses are told to be brief. */
#pragma once

#include "config/starter.h"

#define NEAR_THE_ROOT "{,*/,*/*/,*/*/*/}"

/* One that finds nothing leaves `run` NULL. */
typedef void Detector(Starter *starter, const char *root);
Detector detect_cargo, detect_cmake, detect_go, detect_pytest, detect_timing_calls;

/* The path of the program or script to run. Where there are several, it ends in a variable of the
 * matrix, which has only `chosen` switched on, or all of them without one. */
char *starter_choose(Starter *starter, const char *variable, char *const *paths,
                     const char *chosen);
