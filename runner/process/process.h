/* Running someone else's command. Each runs under the launcher, which times it and sees that
 * nothing it started outlives it, a time-out, a cancellation, or noisegate itself. */
#pragma once

#include "util/error.h"

#include <poll.h>

/* The most that is kept of each stream. Beyond it, the start is dropped. */
#define CAPTURE_LIMIT ((size_t)64 << 20)

typedef struct {
    const char *command;        /* shell text; a shell is started only if it needs one */
    const char *const *argv;    /* in place of `command` */
    const char *const *wrapper; /* the arguments of a program that runs it, or NULL */
    const char *directory;      /* NULL for the current one */
    char *const *env;           /* NULL for environment_inherited() */
    double timeout;             /* seconds; 0 for none */
    bool whole_output; /* its output is to be read, so it is ended when that passes CAPTURE_LIMIT */
    bool merge_streams;         /* standard error goes to `out` too */
    const char *heartbeat;      /* "building head": said now and then while it runs */
    bool (*enough)(void *data); /* asked now and then: true ends the command, as a success */
    void *data;
} Process;

typedef struct {
    double wall, cpu;      /* seconds */
    double memory;         /* peak, in bytes */
    gint64 started, ended; /* CLOCK_REALTIME, in nanoseconds */
    int status;            /* as from wait() */
    bool timed_out;
    GString *out, *err;
    bool truncated; /* a stream passed CAPTURE_LIMIT */
} Outcome;

void outcome_clear(Outcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outcome, outcome_clear)

/* True only if the command ran and exited with 0. Otherwise the error's first line quotes the
 * command and says what became of it, and its other lines are the end of the output. `outcome` is
 * filled either way, and may be NULL. */
bool process_run(const Process *process, Outcome *outcome, GError **error);

typedef struct Job Job;

typedef struct {
    Process process;
    Outcome *outcome;
    GError *failure; /* as from process_run. A run that has one is not started. */
    Job *job;        /* while it is going */
    gint64 began;
    guint heartbeats;
} Run;

/* The same for several commands, side by side. */
void processes_run(Run *runs, guint count);

/* processes_run in two steps. runs_await gives the next run that ends, or NULL if none is going. */
void run_start(Run *run);
Run *runs_await(Run *runs, guint count);

/* Fails as process_run does, with `end` for what became of the command. */
bool outcome_fail(const Outcome *outcome, const char *command, const char *end, GError **error);

/* Starts a command without waiting for it, so that it can be stopped and resumed. `outcome` must
 * outlive the job. The caller has to see to `timeout`, `heartbeat` and `enough`. */
Job *job_start(const Process *process, Outcome *outcome, GError **error);

/* The launcher's id. Everything that the command starts descends from it. */
pid_t job_pid(const Job *job);

/* What to poll while it runs. */
#define JOB_WAITS 3
void job_waits(const Job *job, struct pollfd waits[JOB_WAITS]);

/* Takes in its output. False once it is over. */
bool job_attend(Job *job);

/* Ends what is left of it, frees it, and fails as process_run does. `timed_out_after` is 0, or the
 * limit that it ran into. */
bool job_finish(Job *job, double timed_out_after, GError **error);

/* Kills it without waiting, even if it is stopped. It still has to be finished. */
void job_kill(const Job *job);

/* The path of a file installed beside the launcher, in PREFIX/lib/noisegate. It may not exist. */
char *process_helper_path(const char *name);
bool process_is_helper(const char *real_path);
