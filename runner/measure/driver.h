/* A driver runs one kind of program for the scheduler, which knows none of them by name.
 *
 * An instance is one run of one arm's command. Its timed work waits for turns, in which it has the
 * machine to itself. Whatever else it does, such as loading, it does beside the others of its arm.
 * Only one arm can be at the fixed path, so only one arm's instances ever run at a time. */
#pragma once

#include "gate/model/reading.h"
#include "util/error.h"

typedef struct Block Block;

typedef enum {
    ACTIVITY_FREE,    /* it is loading, ending, or doing anything else that needs no turn */
    ACTIVITY_WAITING, /* for a turn */
    ACTIVITY_PLAYING,
    ACTIVITY_OVER,
} Activity;

/* The start of a driver's own struct. */
typedef struct {
    guint arm;
    Activity activity;
    bool under_way;  /* it has been advanced since its last turn */
    GError *failure; /* its own, which ends it; it begins with the arm's name */
    bool collided;   /* that failure is known to come from the company */

    const Readings *latest;  /* borrowed: under a plan that repeats, those of its last turn */
    Readings *readings;      /* borrowed, once it is read */
    const char *disturbance; /* the same: a cause for retaking the block, which no arm made */
} Instance;

/* A function's own error means that nothing more can be measured, as after a cancellation. */
typedef struct {
    const char *name;
    const char *series; /* in which the history keeps its times; NULL if they are a lone run's */

    Instance *(*open)(Block *block, guint arm, GError **error);

    /* Lets some free instances of one arm run for a moment. NULL if none is ever free. */
    bool (*advance)(GPtrArray *instances, GError **error);

    /* Lets one that is waiting run until it waits again, is free or is over. NULL if none waits. */
    bool (*turn)(Instance *instance, GError **error);

    /* Ends all of a company's instances, and reads them unless one has failed. */
    void (*close)(GPtrArray *instances);
    GDestroyNotify free;
} Driver;

/* How a row is measured. It is made once, from the warm-up. */
typedef struct {
    const Driver *driver;
    guint copies;     /* the most instances of each arm that are alive together */
    bool narrows;     /* later instances leave out the cases that are decided */
    bool filters;     /* and the command does that, by `$cases`, which may not work */
    bool costly;      /* starting processes is most of the time, and few pairs decide */
    bool never_waits; /* as in Circumstances */
    double serial;    /* the seconds that each instance adds to a block */
    bool repeats;     /* every turn runs the command anew, for as many rounds as are wanted */
    guint runs;       /* or else one turn runs it this often; 0 is once */
    double share;     /* of the machine that a pair takes, beside those of other rows */
    double resident;  /* of the GPU's free memory that a server takes, as the mean of the arms */
    double patience;  /* the seconds after which one counts as hung */
} Plan;
