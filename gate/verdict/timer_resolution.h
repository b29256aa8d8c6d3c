#pragma once

#include "gate/model/metric.h"

/* The step of the timer behind a time, in seconds, where its samples repeat enough to show one.
 * Otherwise 0. A change smaller than the step may leave every sample as it was. */
double timer_resolution(const Metric *metric);
