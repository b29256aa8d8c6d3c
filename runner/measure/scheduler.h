/* Takes blocks of pairs until a row is judged, after the warm-ups have passed what they can. There
 * is one way to measure, a trial, and there are three reasons to begin another:
 *
 *   The plan does not work.    The row falls back, once, to one process at a time.
 *   Head may have been unlucky with its autotuners.   They tune afresh, and it has to persist.
 *   A crowd left start-up unjudged, and it matters.   That is measured one process at a time.
 *
 * All of a row's trials draw on one account. A regression that one has proved stands until another
 * decides that same metric. */
#pragma once

#include "runner/measure/attempt.h"

/* Runs those that have neither finished nor failed. After a cancellation too, their arms have the
 * metrics of the pairs that were finished. */
void courses_run(GPtrArray *courses);
