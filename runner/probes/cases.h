/* `$cases` in a command stands for the cases that are still wanted. */
#pragma once

#include "runner/measure/probe.h"

/* Whether later processes of this row may leave out the cases that are decided. */
bool cases_can_narrow(const BenchmarkRow *row);
