#pragma once

#include "gate/bisect/blame.h"

/* "+5.1% [+4.6%, +5.6%] in 14 pairs", or why nothing was timed. */
char *report_step(const Step *step);

/* A bisection's answer, for a terminal or a log. */
char *report_blame(const Blame *blame, bool colour);
