#pragma once

#include "gate/model/result.h"

/* JUnit XML: a suite for each comparison, and a case for each gated metric and each fault. It holds
 * a failure or an error exactly when the run's exit status is not 0. */
char *report_junit(const Result *result);
