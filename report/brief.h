/* A result in a few lines of JSON, for a coding agent: the verdict, the rows that moved with their
 * causes, and the command to run next. */
#pragma once

#include "gate/model/result.h"

char *report_brief(const Result *result);
