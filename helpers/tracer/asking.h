/* Speaking to noisegate about turns, for one process or for a job. */
#pragma once

#include "helpers/tracer/tracer.h"

typedef struct {
    bool mine;           /* it has a turn */
    TurnGrant grant;     /* the latest */
    uint64_t began, had; /* this turn's start, and the length of the earlier ones */
} Turn;

/* Of the pipes; NULL if there is nobody to ask. */
extern const char *asking_folder;

/* Opens a file in that folder. */
int asking_open(const char *name, int flags);

/* Ends the turn. The process may be stopped as soon as it has spoken. */
bool asking_say(Turn *turn, char word);
bool asking_await(TurnGrant *grant);

void asking_wait_for_turn(Turn *turn);

/* Starts the turn, and notes the wait for it. */
void asking_begin(Turn *turn, uint64_t asked);

bool asking_has_had_enough(const Turn *turn);
