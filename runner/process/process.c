#include "runner/process/process.h"

#include "runner/process/cancel.h"
#include "runner/process/launch.h"
#include "runner/process/shell.h"
#include "util/log.h"
#include "util/text.h"

#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#define GRACE_SECONDS 1.0
#define SERVICE_GRACE_SECONDS 10.0
#define HEARTBEAT_SECONDS 30.0
#define TAIL_LINES 20
#define PIPE_BYTES (1 << 20) /* so that a chatty benchmark seldom waits for us */

typedef struct {
    Descriptor ours, theirs;
} Pipe;

static void pipe_close(Pipe *pipe)
{
    descriptor_close(&pipe->ours);
    descriptor_close(&pipe->theirs);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pipe, pipe_close)

static bool pipe_open(Pipe *pipe, GError **error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail_errno(error, "cannot make a pipe");
    *pipe = (Pipe){ends[0], ends[1]};
    fcntl(pipe->ours, F_SETFL, O_NONBLOCK);
    fcntl(pipe->ours, F_SETPIPE_SZ, PIPE_BYTES);
    return true;
}

/* Takes up to a pipeful. We hold the writing end open too, so there is never an end of file. */
static void pipe_drain(const Pipe *pipe, GString *captured, bool *truncated)
{
    char block[1 << 16];
    ssize_t count;
    for (size_t taken = 0; taken < PIPE_BYTES; taken += count) {
        if ((count = read(pipe->ours, block, sizeof block)) <= 0)
            return;
        if (captured->len + count > CAPTURE_LIMIT) {
            g_string_erase(captured, 0, (gssize)(captured->len - MEBIBYTE));
            *truncated = true;
        }
        g_string_append_len(captured, block, count);
    }
}

/* Captures output until the process ends, runs out of time, or is cancelled. */
static void attend(const Process *process, const Launch *launch, const Pipe *out, const Pipe *err,
                   Outcome *outcome)
{
    struct pollfd waits[] = {{launch->report, POLLIN},
                             {cancel_descriptor(), POLLIN},
                             {out->ours, POLLIN},
                             {err->ours, POLLIN}};
    double limit = process->timeout > 0 ? process->timeout : INFINITY;
    double next_beat = HEARTBEAT_SECONDS, elapsed = 0;
    g_autoptr(GTimer) timer = g_timer_new();
    while (!waits[0].revents && !waits[1].revents && elapsed < limit) {
        if (elapsed >= next_beat) {
            next_beat += HEARTBEAT_SECONDS;
            if (process->heartbeat)
                log_status("still %s, after %.0f s", process->heartbeat, elapsed);
        }
        poll(waits, G_N_ELEMENTS(waits), (int)ceil(MAX(MIN(limit, next_beat) - elapsed, 0) * 1000));
        pipe_drain(out, outcome->out, &outcome->truncated);
        pipe_drain(err, outcome->err, &outcome->truncated);
        elapsed = g_timer_elapsed(timer, NULL);
    }
    outcome->timed_out = !waits[0].revents && !waits[1].revents;
}

/* What became of the command, or NULL if it succeeded. */
static char *describe_end(const Process *process, const Launch *launch, const LaunchReport *report,
                          bool timed_out)
{
    if (timed_out)
        return g_strdup_printf("timed out after %g s", process->timeout);
    if (report->exec_error)
        return g_strdup_printf("could not be started: %s", g_strerror(report->exec_error));
    if (WIFSIGNALED(report->status))
        return g_strdup_printf("was killed by signal %d (%s)", WTERMSIG(report->status),
                               g_strsignal(WTERMSIG(report->status)));
    int code = WEXITSTATUS(report->status);
    if (code == 0 || (launch->in_shell && code == SHELL_BROKEN_PIPE))
        return NULL;
    return g_strdup_printf("exited with status %d", code);
}

bool outcome_fail(const Outcome *outcome, const char *command, const char *end, GError **error)
{
    g_autofree char *line = g_strstrip(g_strdup(command));
    g_autofree char *shown = text_shorten(g_strdelimit(line, "\n", ' '), 300);
    g_autofree char *out = text_tail(outcome->out->str, outcome->out->len, TAIL_LINES);
    g_autofree char *err = text_tail(outcome->err->str, outcome->err->len, TAIL_LINES);
    return fail(error, "`%s` %s%s%s%s%s", shown, end, *out ? "\n" : "", out, *err ? "\n" : "", err);
}

void outcome_clear(Outcome *outcome)
{
    if (outcome->out) {
        g_string_free(outcome->out, TRUE);
        g_string_free(outcome->err, TRUE);
    }
    *outcome = (Outcome){0};
}

bool process_run(const Process *process, Outcome *outcome, GError **error)
{
    g_auto(Outcome) unwanted = {0};
    outcome = outcome ? outcome : &unwanted;
    *outcome = (Outcome){.out = g_string_new(NULL), .err = g_string_new(NULL)};

    Launch launch;
    g_auto(Pipe) out = {-1, -1};
    g_auto(Pipe) err = {-1, -1};
    if (!cancel_check(error) || !pipe_open(&out, error) || !pipe_open(&err, error) ||
        !launch_start(&launch, process, LAUNCH_TIMED, out.theirs,
                      process->merge_streams ? out.theirs : err.theirs, error))
        return false;

    attend(process, &launch, &out, &err, outcome);
    LaunchReport report = {0};
    bool reported = launch_finish(&launch, GRACE_SECONDS, &report);
    pipe_drain(&out, outcome->out, &outcome->truncated);
    pipe_drain(&err, outcome->err, &outcome->truncated);

    outcome->wall = (double)report.wall / 1e9;
    outcome->cpu = (double)report.cpu / 1e9;
    outcome->memory = (double)report.memory;
    outcome->started = report.started;
    outcome->ended = report.started + report.wall;
    outcome->status = report.status;
    g_autofree char *end = reported ? describe_end(process, &launch, &report, outcome->timed_out)
                                    : g_strdup("could not be timed: its launcher was killed");
    g_autofree char *words = process->argv ? g_strjoinv(" ", (GStrv)process->argv) : NULL;
    return cancel_check(error) &&
           (!end || outcome_fail(outcome, words ? words : process->command, end, error));
}

struct Background {
    Launch launch;
};

Background *process_start(const Process *process, const char *log_path, GError **error)
{
    g_auto(Descriptor) log = open(log_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (log < 0) {
        fail_errno(error, "cannot write %s", log_path);
        return NULL;
    }
    g_autofree Background *background = g_new0(Background, 1);
    if (!launch_start(&background->launch, process, LAUNCH_SERVICE, log, log, error))
        return NULL;
    return g_steal_pointer(&background);
}

bool process_running(Background *background)
{
    return !launch_wait(&background->launch, 0);
}

void process_stop(Background *background, double grace)
{
    struct pollfd waits[] = {{background->launch.report, POLLIN}, {cancel_descriptor(), POLLIN}};
    poll(waits, G_N_ELEMENTS(waits), (int)MIN(grace * 1000, G_MAXINT));
    LaunchReport report;
    launch_finish(&background->launch,
                  cancel_check(NULL) ? SERVICE_GRACE_SECONDS : GRACE_SECONDS / 2, &report);
    g_free(background);
}
