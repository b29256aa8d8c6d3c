/* A server that the benchmark's command is a client of. It is started anew for each process, since
 * only one side is at the fixed path at a time. */
#include "runner/probes/logs.h"
#include "runner/process/background.h"
#include "runner/process/cancel.h"
#include "util/log.h"
#include "util/secrets.h"
#include "util/text.h"

#include <math.h>

#define STOP_GRACE_SECONDS 10.0
#define FIRST_POLL_SECONDS 0.01
#define LONGEST_POLL_SECONDS 0.5
#define LINES_QUOTED 15
#define COMMAND_QUOTED 300

/* Before the server starts, `ready` is run once to see that nothing else answers. Some such
 * commands wait until a server does, so this run has a short limit. */
#define VACANCY_SECONDS 2.0

typedef struct {
    Background *server;
    double memory; /* of the last one to be stopped */
    LogWatch *log;
    GError *failure; /* found while stopping */
} State;

static bool wanted(const BenchmarkRow *row)
{
    return row->benchmark->service.start;
}

static Process step(const Execution *execution, const char *command, double timeout)
{
    return (Process){.command = command,
                     .directory = execution->dir->tree,
                     .env = execution->env,
                     .timeout = timeout,
                     .merge_streams = true};
}

static bool answers(const Execution *execution, double timeout)
{
    Process ready = step(execution, execution->row->benchmark->service.ready, timeout);
    return process_run(&ready, NULL, NULL);
}

static bool fail_quoting_log(const State *state, const Execution *execution, const char *end,
                             GError **error)
{
    g_autofree char *masked = secrets_mask(execution->row->benchmark->service.start);
    g_autofree char *command =
        text_shorten(g_strstrip(g_strdelimit(masked, "\n", ' ')), COMMAND_QUOTED);
    g_autoptr(GString) log = g_string_new(NULL);
    log_watch_read(state->log, log, NULL);
    g_autofree char *tail = text_tail(log->str, log->len, LINES_QUOTED);
    return fail(error, "the service `%s` %s%s%s", command, end, *tail ? "\n" : "", tail);
}

static bool await_ready(const State *state, const Execution *execution, GError **error)
{
    double limit = execution->row->benchmark->service.timeout, pause = FIRST_POLL_SECONDS;
    g_autoptr(GTimer) clock = g_timer_new();
    while (g_timer_elapsed(clock, NULL) < limit) {
        bool ready = answers(execution, fmax(limit - g_timer_elapsed(clock, NULL), pause));
        if (!process_running(state->server))
            return fail_quoting_log(state, execution,
                                    "ended before it was ready, or left nothing running", error);
        if (ready)
            return true;
        if (!cancel_sleep(pause, error))
            return false;
        pause = fmin(pause * 1.5, LONGEST_POLL_SECONDS);
        if (pause == LONGEST_POLL_SECONDS)
            log_status("waiting for the service on %s", execution->dir->name);
    }
    g_autofree char *message =
        g_strdup_printf("was not ready within its `timeout` of %g s: `%s` kept failing", limit,
                        execution->row->benchmark->service.ready);
    return fail_quoting_log(state, execution, message, error);
}

static bool warm_up(const Execution *execution, GError **error)
{
    const Service *service = &execution->row->benchmark->service;
    Process request = step(execution, service->warmup, service->timeout);
    request.heartbeat = "warming the service up";
    return !service->warmup || process_run(&request, NULL, error) ||
           fail_within(error, "the service's `warmup`: ");
}

static void shut_down(State *state, const Execution *execution)
{
    const Service *service = &execution->row->benchmark->service;
    Process request = step(execution, service->stop, service->timeout);
    g_autoptr(GError) refusal = NULL;
    bool running = process_running(state->server);
    if (service->stop && !process_run(&request, NULL, &refusal) && running &&
        !error_is(refusal, ERROR_CANCELLED))
        row_report(execution->row, execution->arm, SEVERITY_WARNING,
                   "the service's `stop` failed, so it was sent a signal\n%s", service->stop);
    state->memory = process_stop(g_steal_pointer(&state->server),
                                 service->stop && !refusal ? STOP_GRACE_SECONDS : 0);
    g_clear_pointer(&state->log, log_watch_free);
}

static bool launch(State *state, const Execution *execution, GError **error)
{
    /* Python would keep what it prints to a file in a buffer, until after the client has gone. */
    g_auto(GStrv) env = g_environ_setenv(g_strdupv(execution->env), "PYTHONUNBUFFERED", "1", FALSE);
    Process server = step(execution, execution->row->benchmark->service.start, 0);
    server.env = env;
    g_autoptr(LogWatch) log = log_watch_new(execution->scratch, SERVICE_LOG);
    g_autofree char *path = g_build_filename(execution->scratch, SERVICE_LOG, NULL);
    if (!(state->server = process_start(&server, path, error)))
        return fail_within(error, "the service's `start`: ");
    state->log = g_steal_pointer(&log);
    return true;
}

static bool start_service(void *data, Execution *execution, GError **error)
{
    State *state = data;
    if (answers(execution, VACANCY_SECONDS))
        return fail(error,
                    "`%s` succeeds before the service has started, so something else is listening "
                    "and would be measured; stop that, or give the service another port",
                    execution->row->benchmark->service.ready);
    if (!cancel_check(error) || !launch(state, execution, error))
        return false;
    if (!await_ready(state, execution, error) || !warm_up(execution, error)) {
        shut_down(state, execution);
        return false;
    }
    logs_await_quiet(execution);
    log_watch_reset(state->log);
    return true;
}

static void stop_service(void *data, Execution *execution)
{
    State *state = data;
    g_clear_error(&state->failure);
    if (execution->row->benchmark->phases->len == 0) /* else probe_phases has just waited */
        logs_await_quiet(execution);
    execution->service_log = g_string_new(NULL);
    if (process_running(state->server))
        log_watch_read(state->log, execution->service_log, &state->failure);
    else
        fail_quoting_log(state, execution, "ended while its client ran", &state->failure);

    /* If the client failed too, nothing is read, and this is the likely cause. */
    if (state->failure && execution->outcome.status != 0 && cancel_check(NULL))
        row_report(execution->row, execution->arm, SEVERITY_ERROR, "on %s, %s",
                   execution->dir->name, state->failure->message);
    shut_down(state, execution);
}

static bool read_service(void *data, Execution *execution, GError **error)
{
    const State *state = data;
    execution_add_memory(execution, "service_memory", state->memory);
    return !state->failure || fail(error, "%s", state->failure->message);
}

static void forget_failure(void *data, const BenchmarkRow *row G_GNUC_UNUSED)
{
    g_clear_error(&((State *)data)->failure);
}

const Probe probe_service = {
    .wanted = wanted,
    .rehearses = true,
    .state_size = sizeof(State),
    .start = start_service,
    .stop = stop_service,
    .read = read_service,
    .close = forget_failure,
};
