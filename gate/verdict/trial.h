/* One benchmark on trial: add pairs of processes until it is finished, then take the metrics. */
#pragma once

#include "gate/verdict/false_alarms.h"
#include "gate/verdict/rules.h"

typedef struct {
    const char *benchmark; /* the name in the config */
    const char *row;       /* the same with its matrix row */
    const GateRules *rules;
    const Facts *aliases; /* old name to new; may be NULL */
    double alpha;         /* this row's share of FALSE_ALARM_BUDGET */
    guint least_pairs;    /* go on for at least this many, time allowing */
} TrialPlan;

typedef struct Trial Trial;

/* What the plan points to must outlive the trial. */
Trial *trial_new(const TrialPlan *plan);
void trial_free(Trial *trial);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trial, trial_free)

/* `base` is NULL for a benchmark that only head has, and `head` for one that it has lost.
 *
 * Being out of time finishes a trial only once it has had the pairs at which it could fail, and
 * not while an undecided estimate is above its threshold. */
bool trial_add(Trial *trial, const Readings *base, const Readings *head, Side first,
               bool out_of_time, GError **error);

bool trial_finished(const Trial *trial);

/* The judged metrics of a finished trial, as a list of records that the caller then owns. */
GPtrArray *trial_take_metrics(Trial *trial);
