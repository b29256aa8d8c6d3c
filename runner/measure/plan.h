/* Chooses how a row is measured, from what its warm-up showed. */
#pragma once

#include "gate/verdict/account.h"
#include "runner/measure/driver.h"
#include "runner/measure/warm_up.h"

/* One process at a time, with no filter in its command. That suits every row. */
Plan plan_plain(const BenchmarkRow *row, const WarmUp *warm_up);

/* The quickest way that cannot change the result. */
Plan plan_choose(const BenchmarkRow *row, const WarmUp *warm_up, Account account);

/* Whether the choice depends on more runs than the warm-up has had so far. */
bool plan_wants_survey(const BenchmarkRow *row, const WarmUp *warm_up);
