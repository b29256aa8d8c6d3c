/* A block is some pairs of fresh instances, which are opened together and then take turns.
 *
 * A program may load for ten seconds and then work for a tenth of one, on a host whose speed
 * wanders. So the arms alternate while they load, and then each round gives every instance a turn:
 * the pairs in a random order, and within each pair the arms.
 *
 * The blocks of several rows can run in company, as one block with all of their pairs. */
#pragma once

#include "runner/measure/driver.h"

#define NO_ARM G_MAXUINT

struct Block {
    const Plan *plan;
    void *rig;               /* what its driver works with */
    char *const *open_cases; /* once some cases are decided, the names of the others */
    GArray *arms;            /* of guint: those of each pair */
    guint pairs;
    GRand *coin;

    /* To tell a collision from a fault of one arm: that arm always goes first, and the block goes
     * on past its failures. Otherwise NO_ARM, and any failure ends the block. */
    guint favoured;

    void (*tell)(const Block *block);  /* shows the progress; drivers call it as they wait */
    bool (*again)(const Block *block); /* after a round of a plan that repeats: another? */
    void *listener;

    GPtrArray *instances; /* pair by pair, in the order that they start */
    const Block *company; /* while it runs */
    bool begun;           /* of a company: some turn has been given */
};

/* Of blocks that have one driver and the same arms. False only for an error that is no instance's
 * own. */
bool blocks_run(GPtrArray *blocks, GError **error);
void block_free(void *data);

/* An instance that failed and is not of arm `but`, or NULL. */
const Instance *block_failure(const Block *block, guint but);

/* The numbers below `count` in a random order, in which any two are in the order of a fair coin. */
guint *shuffled(guint count, GRand *coin);
