/* An instance that is a real process, with its probes. All drivers of real programs are made of
 * these functions, and differ in when they may stop one. */
#pragma once

#include "runner/drivers/drivers.h"
#include "util/file.h"

typedef struct {
    Instance instance;
    const Block *block;
    Rig *rig;
    Execution *execution; /* NULL until it is prepared */
    Job *job;             /* NULL before it starts and once it is over */
    gint64 stopped;       /* when, in nanoseconds */
    double ran;           /* seconds */
    Thread lone;          /* the only one that ran at the end of its last slice */

    Descriptor ask, go; /* the pipes of helpers/tracer/protocol.h, once it is connected */
    bool resting;       /* it is free, and waits for a grant to go on */
    guint rests;        /* so far: one after each case that it has timed */
    bool aside;         /* it is free, but its time is measured */
    guint running;      /* at so many of the latest polls, while it was aside */
} Player;

/* Its activity is ACTIVITY_FREE. */
Player *player_new(Block *block, guint arm);
void player_free(void *data);

/* Makes its execution and starts the probes, with the scratch folder of `slot`. A probe's complaint
 * is the player's failure. */
bool player_prepare(Player *player, guint slot, GError **error);

/* The same for one that lives beside others, and can ask for turns if `asks`. */
Instance *player_open(Block *block, guint arm, bool asks, GError **error);

/* Whether the players may be stopped now. */
typedef bool StopRule(GPtrArray *players);

/* Starts or resumes some players of one arm, and lets them run while any is in `activity`: for
 * `seconds`, and then until the rule lets them stop. The rule may be NULL. */
bool players_run(GPtrArray *players, Activity activity, double seconds, StopRule *may_stop,
                 GError **error);

/* Grants a turn that it has asked for. With `whole`, it is not to ask for another. */
bool player_take_turn(Player *player, bool whole, GError **error);

/* A driver's `close`. */
void players_close(GPtrArray *players);
