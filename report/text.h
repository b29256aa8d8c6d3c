#pragma once

#include "gate/result.h"

/* The report for a terminal or a log. */
char *report_text(const Result *result, bool colour);
