/* One command under the launcher: its output, and what became of it. */
#include "runner/process/process.h"

#include "runner/process/cancel.h"
#include "runner/process/launch.h"
#include "runner/process/shell.h"
#include "util/file.h"
#include "util/quote.h"
#include "util/secrets.h"
#include "util/text.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define GRACE_SECONDS 1.0
#define TAIL_LINES 20
#define PIPE_BYTES (1 << 20) /* so that a chatty benchmark seldom waits for us */

typedef struct {
    Descriptor ours, theirs;
} Pipe;

struct Job {
    char *command;
    bool whole_output;
    Launch launch;
    Pipe out, err;
    Outcome *outcome;
};

static void pipe_close(Pipe *pipe)
{
    descriptor_close(&pipe->ours);
    descriptor_close(&pipe->theirs);
}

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

bool outcome_fail(const Outcome *outcome, const char *command, const char *end, GError **error)
{
    g_autofree char *line = g_strstrip(secrets_mask(command));
    g_autofree char *shown = text_shorten(g_strdelimit(line, "\n", ' '), 300);
    g_autofree char *out = quote_tail(outcome->out->str, outcome->out->len, TAIL_LINES);
    g_autofree char *err = quote_tail(outcome->err->str, outcome->err->len, TAIL_LINES);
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

static void job_free(Job *job)
{
    pipe_close(&job->out);
    pipe_close(&job->err);
    g_free(job->command);
    g_free(job);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Job, job_free)

Job *job_start(const Process *process, Outcome *outcome, GError **error)
{
    *outcome = (Outcome){.out = g_string_new(NULL), .err = g_string_new(NULL)};
    g_autoptr(Job) job = g_new(Job, 1);
    *job = (Job){process->argv ? g_strjoinv(" ", (GStrv)process->argv) : g_strdup(process->command),
                 process->whole_output, .out = {-1, -1}, .err = {-1, -1}, outcome};
    bool started = cancel_check(error) && pipe_open(&job->out, error) &&
                   pipe_open(&job->err, error) &&
                   launch_start(&job->launch, process, LAUNCH_TIMED, job->out.theirs,
                                (process->merge_streams ? job->out : job->err).theirs, error);
    return started ? g_steal_pointer(&job) : NULL;
}

pid_t job_pid(const Job *job)
{
    return job->launch.pid;
}

void job_waits(const Job *job, struct pollfd waits[JOB_WAITS])
{
    waits[0] = (struct pollfd){job->launch.report, POLLIN};
    waits[1] = (struct pollfd){job->out.ours, POLLIN};
    waits[2] = (struct pollfd){job->err.ours, POLLIN};
}

static bool is_flooded(const Job *job)
{
    return job->whole_output && job->outcome->truncated;
}

static void take_output(const Job *job)
{
    pipe_drain(&job->out, job->outcome->out, &job->outcome->truncated);
    pipe_drain(&job->err, job->outcome->err, &job->outcome->truncated);
}

bool job_attend(Job *job)
{
    take_output(job);
    return !is_flooded(job) && !launch_wait(&job->launch, 0);
}

void job_kill(const Job *job)
{
    kill(job->launch.pid, LAUNCH_KILL_SIGNAL);
}

/* What became of the command, or NULL if it succeeded. */
static char *describe_end(const Job *job, const LaunchReport *report, double timed_out_after)
{
    if (is_flooded(job))
        return g_strdup_printf("printed more than the limit of %zu MiB; have it print less, or "
                               "write to a file",
                               CAPTURE_LIMIT / MEBIBYTE);
    if (timed_out_after)
        return g_strdup_printf("timed out after %g s", timed_out_after);
    if (report->exec_error)
        return g_strdup_printf("could not be started: %s", g_strerror(report->exec_error));
    if (WIFSIGNALED(report->status))
        return g_strdup_printf("was killed by signal %d (%s)", WTERMSIG(report->status),
                               g_strsignal(WTERMSIG(report->status)));
    int code = WEXITSTATUS(report->status);
    if (code == 0 || (job->launch.in_shell && code == SHELL_BROKEN_PIPE))
        return NULL;
    return g_strdup_printf("exited with status %d", code);
}

bool job_finish(Job *finished, double timed_out_after, GError **error)
{
    g_autoptr(Job) job = finished;
    LaunchReport report = {0};
    launch_dismiss(&job->launch);
    bool reported = launch_finish(&job->launch, GRACE_SECONDS, &report);
    take_output(job);

    Outcome *outcome = job->outcome;
    outcome->wall = (double)report.wall / 1e9;
    outcome->cpu = (double)report.cpu / 1e9;
    outcome->memory = (double)report.memory;
    outcome->started = report.started;
    outcome->ended = report.started + report.wall;
    outcome->status = report.status;
    outcome->timed_out = timed_out_after;

    g_autofree char *end = reported ? describe_end(job, &report, timed_out_after)
                                    : g_strdup("could not be timed: its launcher was killed");
    return cancel_check(error) && (!end || outcome_fail(outcome, job->command, end, error));
}
