/* One metric over the commits of a branch, on one class of machine, by one timer.
 *
 * A point has two values. `value` is what was read, and moves with the machine. `chained`
 * multiplies up the paired changes, in which the machine cancels; it starts at the first value, and
 * follows `value` wherever no run links a commit to those before it. */
#pragma once

#include "gate/model/metric.h"

/* All text in a point or an event is interned: it is never freed, and compares by address. */
typedef struct {
    const char *commit;
    const char *subject; /* may be NULL */
    gint64 time;         /* the commit's */
    gint64 position;     /* rises from commit to commit, over all series */
    gint64 code;         /* equal for commits between which nothing that matters changed */
    double value;
    const char *parent; /* the commit's first; NULL if that is not known */

    const char *run;     /* the id of the run that read it; NULL if it was imported */
    const char *own_run; /* where that run read it as base: the one that skipped it, if any */
    bool as_head;
    const char *base_commit; /* NULL, and the next five NaN, unless it was read as head of a pair */
    double base;             /* base's value in that run */
    double change, low, high;
    double unbiased; /* `change` as the chain takes it; see Metric */
    bool decided;    /* the run called it a regression or an improvement, */
    bool accepted;   /* or a regression that was meant */

    double chained;
    bool linked; /* `chained` comes from a paired change, or from code that is the same */
} Point;

/* Whether it is known only from the run of a later commit. */
static inline bool point_is_only_base(const Point *point)
{
    return point->run && !point->own_run && !point->as_head;
}

/* The point without its reading, to stand for the commit in any series. */
static inline Point point_commit_only(const Point *point)
{
    return (Point){point->commit, point->subject, point->time, point->position};
}

/* As a fraction of the size of `before`; NaN if that is zero. */
double relative_change(double before, double after);

/* For sorting an array of Point. */
int point_by_position(const void *first, const void *second);

/* The driver, kernel or compiler changed between the point before and this one. */
typedef struct {
    guint index;
    const char *what, *from, *to;
} MachineEvent;

typedef struct {
    char *id;
    GStrv names; /* the ids that it was recorded under, before `aliases:` */
    char *unit;
    Better better;
    char *machine;
    char *timer, *gate;  /* "" where there is only one */
    char *project;       /* "owner/name", a folder, or "" */
    bool among_projects; /* so that a reader has to be told which this is */
    GArray *points;      /* of Point, one a commit, in commit order */
    GArray *events;      /* of MachineEvent, in order */
    bool retired;        /* it is no longer measured: see retirement.h */
} Series;

/* A stretch of history, between two moments or two commits. A member that is 0 sets no bound. */
typedef struct {
    gint64 since, until; /* times */
    gint64 first, last;  /* positions */
    gint64 after;        /* a position: changes up to and including that commit are left out */
} Window;

static inline Point *series_point(const Series *series, guint index)
{
    return &g_array_index(series->points, Point, index);
}

Series series_copy(const Series *series);
void series_clear(Series *series);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Series, series_clear)

/* Sets `chained` and `linked` from the points' other members. */
void series_chain(Series *series);

/* Whether any point comes from a paired change, so that `chained` says more than `value`. */
bool series_is_paired(const Series *series);

/* Whether there is an event at any point from `first` to `last`. */
bool series_has_event(const Series *series, guint first, guint last);

/* Nothing takes no time, so a time of 0 or less stands for a run that failed. */
bool series_failed_at(const Series *series, const Point *point);

bool window_holds(const Window *window, const Point *point);

/* The window with everything before it. */
static inline Window window_from_start(Window window)
{
    return (Window){.until = window.until, .last = window.last};
}

/* Keeps the points in the window, and their events. */
void series_clip(Series *series, const Window *window);

/* Takes out the readings of runs that failed, and chains what is left. */
void series_drop_failures(Series *series);

/* What tells it from others of its id: the machine, and any timer, gate and project. */
char *series_setting(const Series *series);

/* A project's name as others may see it: of a folder, only the last part. */
const char *project_title(const char *project);

/* Refuses what is not a commit id, whole or abbreviated, in hexadecimal. */
bool commit_id_check(const char *text, GError **error);
