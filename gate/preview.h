/* What rules_apply will make of a reading, for those who need to know before there is a trial.
 * `row` is the benchmark's name with its matrix row. It and `rules` may be NULL. */
#pragma once

#include "gate/rules.h"

bool preview_gated(const GateRules *rules, const Reading *reading, const char *row);
Better preview_direction(const GateRules *rules, const Reading *reading, const char *row);
