/* The most that optimising one part can gain. A part with share s of the total, which cannot go
 * below its floor, saves at most s × (1 − floor/part) of the total. */
#pragma once

/* A best case below this is "a few percent": not worth the work. */
#define WORTHWHILE_SAVING 0.05

typedef enum { LIMIT_GIVEN, LIMIT_BANDWIDTH, LIMIT_COMPUTE, LIMIT_COUNT } Limit;

typedef struct {
    double part;                /* seconds */
    double share;               /* of the total */
    double floors[LIMIT_COUNT]; /* seconds; NaN for a limit that is not known */
} Workload;

typedef struct {
    Limit binding; /* the highest floor; LIMIT_COUNT if none is known, and the floor is zero */
    double floor;
    double saving;  /* of the total; 0 if the part is at its floor or under it */
    double speedup; /* infinite if all of the total could go */
} Headroom;

Headroom headroom_bound(const Workload *workload);
