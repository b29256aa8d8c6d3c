/* Start together, take turns.
 *
 * A GPU program may load for ten seconds and then work for a tenth of one, on a host whose speed
 * wanders. So many are started at once, and the tracer holds each where its measured work begins.
 * Then they get the machine one after another, a few milliseconds each, with all others stopped.
 *
 * Only one arm can be at the fixed path, so only one arm's processes ever run at a time. While
 * they load, the arms alternate in short slices, which gives them the same host.
 *
 * pytest-benchmark asks for a turn before each case. Other programs never ask, so they run in
 * slices from start to end. */
#pragma once

#include "runner/measure/probe.h"

typedef struct {
    guint arms;     /* each so many executions, one of each arm, take their turns side by side */
    double timeout; /* for the time in which one is not stopped */
    bool whole;     /* they time themselves, so a turn lasts until what they time is over */
    GRand *coin;
} TurnRules;

/* Runs their commands, and sets each one's `outcome` and `held`. One failure ends them all. */
bool turns_run(GPtrArray *executions, const TurnRules *rules, GError **error);

/* The numbers below `count` in a random order, in which any two are in the order of a fair coin. */
guint *shuffled(guint count, GRand *coin);
