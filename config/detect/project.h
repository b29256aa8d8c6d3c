/* Guessing how a project is built and what in it is a benchmark: a file here for each kind of
 * project. Build files are searched with patterns and not parsed, so what the patterns cannot vouch
 * for is left out, or is marked as doubtful.
 *
 * The gate repeats every process and does its own statistics, so harnesses are told to be brief. */
#pragma once

#include "config/starter.h"

#define NEAR_THE_ROOT "{,*/,*/*/,*/*/*/}"

typedef void Detector(Starter *starter, const char *root);
Detector detect_cargo, detect_cmake, detect_go, detect_make, detect_python;
