#pragma once

#include "config/config.h"
#include "gate/model/result.h"

/* Reports each benchmark, of those measured in full, whose `gate:` leaves it unable to fail. */
void idle_gates_report(const Config *config, Comparison *comparison);
