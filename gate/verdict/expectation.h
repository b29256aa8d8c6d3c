/* Whether what was counted in two builds is what an `expect:` rule asks for. */
#pragma once

#include "gate/model/evidence.h"

typedef enum { TREND_UNSTATED, TREND_MORE, TREND_FEWER, TREND_SAME, TREND_DIFFERENT } Trend;

/* A rule that states nothing asks for different counts. */
typedef struct {
    Trend change;          /* of head's count against base's */
    int count[SIDE_COUNT]; /* exact counts; -1 when not given */
} CountRule;

/* Sets `met` and `wanted` from the counts. A rule that is `merged` has had its change, which base
 * holds too and head need only keep. */
void expectation_judge(Expectation *expectation, const CountRule *rule, bool merged);
