/* One look at all of a trial's metrics. It works on copies, since which are matched and which are
 * gated depends on how many pairs there are. */
#pragma once

#include "gate/verdict/trial.h"

typedef struct {
    const TrialPlan *plan;
    GPtrArray *metrics;
    guint pairs;
    double alpha; /* each gated metric's share */
} Assessment;

void assessment_clear(Assessment *assessment);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Assessment, assessment_clear)

/* Copies the metrics and chooses which are gated. Fails if they cannot be judged. */
bool assessment_begin(Assessment *assessment, const GPtrArray *recorded, GError **error);

/* Whether the trial may stop here. If so, every metric has its final verdict. */
bool assessment_settles(Assessment *assessment, bool out_of_time);
