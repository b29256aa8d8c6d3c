/* The processes of one command that use the GPU, which speak to noisegate as one process does.
 *
 * A collective spins on the GPU until every rank has launched it. So a job is stopped only while no
 * rank is *engaged*: in a pass, or with work that may be unfinished. For that, ranks are engaged
 * only while the job holds one of two rights:
 *
 *   - the exclusive lock of helpers/tracer/sharing.h, until its first measured work;
 *   - a turn, for all work from then on.
 *
 * The first rank to reach its n-th pass decides whether the turn ends there. If so, each rank waits
 * at its n-th pass, and the first to find nobody engaged asks for the next turn. A wait for other
 * ranks is always bounded, since they may be waiting for this one.
 *
 * The caller serialises these within a process. */
#pragma once

#include "helpers/tracer/tracer.h"

typedef enum { JOB_UNMEASURED, JOB_MEASURED, JOB_PASS /* one begins */ } JobNeed;

/* Engages this rank, if that takes no waiting. */
bool job_may_go_on(JobNeed need);

/* Otherwise this does, once the rank's own work has ended. */
void job_wait(JobNeed need);

/* This rank is no longer engaged. */
void job_rest(void);

/* Gives back what an idle job holds, a turn with `word`. False while it has one or waits. */
bool job_tick(char word);

/* For a process that is ending. */
void job_leave(void);
