#include "runner/service/server.h"

#include "runner/probes/logs.h"
#include "runner/process/cancel.h"
#include "runner/process/environment.h"
#include "runner/process/shell.h"
#include "runner/workspace/page_cache.h"
#include "util/list.h"
#include "util/quote.h"
#include "util/secrets.h"
#include "util/text.h"

#include <math.h>

#define STOP_GRACE_SECONDS 10.0
#define DYING_SECONDS 1.0 /* from closing its sockets until it is gone */
#define LINES_QUOTED 15
#define COMMAND_QUOTED 300

/* Between two questions, each of the servers gets this share of the time that it has had. */
#define POLL_SHARE 0.02
#define FIRST_POLL_SECONDS 0.01
#define LONGEST_POLL_SECONDS 0.5

/* Before the server starts, `ready` is run once to see that nothing else answers. Some such
 * commands wait until a server does, so this run has a short limit. */
#define VACANCY_SECONDS 2.0

static void server_clear(void *data)
{
    Server *server = data;
    if (server->start_log)
        g_string_free(server->start_log, TRUE);
    g_clear_error(&server->failure);
}

void server_release(Server *server)
{
    g_rc_box_release_full(server, server_clear);
}

static const Service *service_of(const Server *server)
{
    return &server->execution->row->benchmark->service;
}

static GString *log_of(const Server *server)
{
    g_autofree char *path = g_build_filename(server->execution->scratch, SERVICE_LOG, NULL);
    g_autoptr(GString) bytes = log_gained(path, NULL, &(size_t){0}, NULL);
    g_autofree char *text = bytes ? text_decode_redrawn(bytes->str, bytes->len) : NULL;
    return g_string_new(text);
}

static char *log_tail(const Server *server)
{
    g_autoptr(GString) log = log_of(server);
    return quote_tail(log->str, log->len, LINES_QUOTED);
}

static void fail_quoting_log(Server *server, const char *end)
{
    g_autofree char *masked = secrets_mask(service_of(server)->start), *tail = log_tail(server);
    g_autofree char *command =
        text_shorten(g_strstrip(g_strdelimit(masked, "\n", ' ')), COMMAND_QUOTED);
    fail(&server->failure, "the service `%s` %s%s%s", command, end, *tail ? "\n" : "", tail);
}

void server_account_for(Server *server, GError **client)
{
    bool failed = error_is(*client, ERROR_FAILED);
    g_autofree char *tail = failed ? log_tail(server) : NULL;
    if (!process_running(server->process, failed ? DYING_SECONDS : 0)) {
        fail_quoting_log(server, "ended while its client ran");
    } else if (tail && *tail) {
        g_autoptr(GError) own = g_steal_pointer(client);
        fail(client, "%s\nThe service's log ends:\n%s", own->message, tail);
    }
}

/* Runs a command for each, side by side. It returns those for which that succeeded. */
static GPtrArray *run_for_each(const GPtrArray *servers, const char *command, double timeout)
{
    g_autofree Run *runs = g_new0(Run, servers->len);
    g_autofree Outcome *outcomes = g_new0(Outcome, servers->len);
    for (guint i = 0; i < servers->len; i++) {
        const Server *server = servers->pdata[i];
        runs[i] = (Run){execution_step(server->execution, command, timeout), &outcomes[i]};
    }
    processes_run(runs, servers->len);
    GPtrArray *succeeded = g_ptr_array_new();
    for (guint i = 0; i < servers->len; i++) {
        if (!runs[i].failure)
            g_ptr_array_add(succeeded, servers->pdata[i]);
        g_clear_error(&runs[i].failure);
        outcome_clear(&outcomes[i]);
    }
    return succeeded;
}

/* A reused server is the same for all values of a variable that its command does not name. */
static bool is_hidden(const BenchmarkRow *row, const char *name)
{
    const Service *service = &row->benchmark->service;
    g_autofree char *reference = g_strdup_printf("\\$\\{?%s\\b", name);
    return service->reuse && facts_get(row->values, name) &&
           !g_regex_match_simple(reference, service->start, G_REGEX_RAW, 0);
}

static void launch(Server *server)
{
    const Execution *execution = server->execution;
    const BenchmarkRow *row = execution->row;
    /* Python would keep what it prints to a file in a buffer, until after the client has gone. */
    g_auto(GStrv) env = g_environ_setenv(g_strdupv(execution->env), "PYTHONUNBUFFERED", "1", FALSE);
    FOR_EACH (const Fact, variable, row->values)
        env = is_hidden(row, variable->name) ? g_environ_unsetenv(env, variable->name) : env;
    Process process = execution_step(execution, service_of(server)->start, 0);
    process.env = env;
    g_autofree char *log = g_build_filename(execution->scratch, SERVICE_LOG, NULL);
    if (!(server->process = process_start(&process, log, &server->failure)))
        g_prefix_error(&server->failure, "the service's `start`: ");
}

static void launch_new(const GPtrArray *servers, const Service *service)
{
    g_autoptr(GPtrArray) fresh = g_ptr_array_new();
    FOR_EACH (Server, server, servers) {
        if (!server->process && !server->failure)
            g_ptr_array_add(fresh, server);
    }
    g_autoptr(GPtrArray) occupied = run_for_each(fresh, service->ready, VACANCY_SECONDS);
    FOR_EACH (Server, server, occupied)
        fail(&server->failure,
             "`%s` succeeds before the service has started, so something else is listening and "
             "would be measured; stop that, or give the service another port",
             service->ready);
    FOR_EACH (Server, server, fresh) {
        if (!server->failure && cancel_check(&server->failure))
            launch(server);
    }
}

static GArray *launchers_of(const GPtrArray *servers)
{
    GArray *launchers = g_array_new(FALSE, FALSE, sizeof(pid_t));
    FOR_EACH (const Server, server, servers) {
        if (server->process)
            g_array_append_vals(launchers, &(pid_t){process_launcher(server->process)}, 1);
    }
    return launchers;
}

void servers_hold(GPtrArray *servers, Census *census)
{
    g_autoptr(GArray) launchers = launchers_of(servers);
    families_stop(census, (pid_t *)launchers->data, launchers->len);
}

bool servers_resume(GPtrArray *servers, Census *census, GError **error)
{
    SideDir *dir = ((Server *)servers->pdata[0])->execution->dir;
    bool entered = side_dir_enter(dir, error) && page_cache_show_times(dir, error);
    g_autoptr(GArray) launchers = launchers_of(servers);
    families_resume(census, (pid_t *)launchers->data, launchers->len, (Thread){0});
    return entered;
}

static void hear(Server *server, bool answers)
{
    const Service *service = service_of(server);
    g_autofree char *port = g_strdup_printf(", with the port %u", server->execution->port);
    g_autofree char *late = g_strdup_printf(
        "was not ready within its `timeout` of %g s: `%s` kept failing%s", service->timeout,
        service->ready, server_has_own_port(server->execution) ? port : "");
    if (!process_running(server->process, 0))
        fail_quoting_log(server, "ended before it was ready, or left nothing running");
    else if ((server->ready = answers))
        server->start_log = log_of(server);
    else if (cancel_check(&server->failure) && server->seconds >= service->timeout)
        fail_quoting_log(server, late);
}

void servers_load(GPtrArray *servers, Census *census)
{
    Server *first = servers->pdata[0];
    const Service *service = service_of(first);
    if (!servers_resume(servers, census, &first->failure))
        return;
    launch_new(servers, service);

    g_autoptr(GTimer) timer = g_timer_new();
    double pause =
        CLAMP(POLL_SHARE * servers->len * first->seconds, FIRST_POLL_SECONDS, LONGEST_POLL_SECONDS);
    cancel_sleep(pause, NULL);
    g_autoptr(GPtrArray) answering =
        run_for_each(servers, service->ready, fmax(service->timeout - first->seconds, pause));
    FOR_EACH (Server, server, servers) {
        server->seconds += g_timer_elapsed(timer, NULL);
        if (!server->failure)
            hear(server, g_ptr_array_find(answering, server, NULL));
    }
}

void servers_stop(GPtrArray *servers, Census *census)
{
    g_autoptr(GPtrArray) started = g_ptr_array_new(), running = g_ptr_array_new();
    FOR_EACH (Server, server, servers) {
        if (server->process)
            g_ptr_array_add(started, server);
        if (server->process && process_running(server->process, 0))
            g_ptr_array_add(running, server);
    }
    if (!started->len)
        return;
    servers_resume(started, census, NULL);
    const Service *service = service_of(started->pdata[0]);
    g_autoptr(GPtrArray) told =
        service->stop ? run_for_each(started, service->stop, service->timeout) : g_ptr_array_new();
    g_autoptr(GTimer) timer = g_timer_new();
    FOR_EACH (Server, server, running) {
        bool leaving = g_ptr_array_find(told, server, NULL);
        if (service->stop && !leaving && cancel_check(NULL))
            row_report(server->execution->row, server->execution->arm, SEVERITY_WARNING,
                       "the service's `stop` failed, so it was sent a signal\n%s", service->stop);
        process_dismiss(server->process,
                        leaving ? STOP_GRACE_SECONDS - g_timer_elapsed(timer, NULL) : 0);
    }
    FOR_EACH (Server, server, started)
        server->memory = process_stop(g_steal_pointer(&server->process));
}

/* All that decides what a row's server is, and how it is watched. */
static char *description_of(const BenchmarkRow *row)
{
    const Benchmark *benchmark = row->benchmark;
    g_autofree char *ranges = strv_summary(benchmark->range, G_MAXUINT);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s\n%d %d %d %s", benchmark->service.start, benchmark->gpu,
                    benchmark->cold_cache, benchmark->at_once, ranges);
    for (guint arm = 0; arm < row->arm_count; arm++) {
        g_string_append_printf(text, "\n%s %d", row->arms[arm].dir->name, row->arms[arm].absent);
        g_autoptr(Facts) variables = row_variables(row, arm, 0);
        FOR_EACH (const Fact, variable, variables) {
            if (!is_hidden(row, variable->name))
                g_string_append_printf(text, "\n%s=%s", variable->name, variable->value);
        }
    }
    return g_string_free(text, FALSE);
}

/* What one row's `prepare` leaves, the next may replace. */
static bool may_share(const BenchmarkRow *row)
{
    return row->benchmark->service.reuse && !row->benchmark->prepare;
}

bool servers_are_alike(const BenchmarkRow *one, const BenchmarkRow *other)
{
    if (!may_share(one) || !may_share(other))
        return false;
    g_autofree char *ours = description_of(one), *theirs = description_of(other);
    return g_str_equal(ours, theirs);
}

bool server_has_own_port(const Execution *execution)
{
    g_autofree char *port = g_strdup_printf("%u", execution->port);
    g_autofree char *ready =
        environment_expand_text(execution->env, execution->row->benchmark->service.ready);
    return strstr(ready, port);
}

static void append_step(GString *script, const char *before, const char *command, const char *after)
{
    g_auto(GStrv) words = command ? shell_wrap(command) : NULL;
    g_string_append(script, words ? before : "");
    FOR_EACH_TEXT (word, words) {
        g_autofree char *quoted = g_shell_quote(word);
        g_string_append_printf(script, " %s", quoted);
    }
    g_string_append(script, words ? after : "");
}

char *server_script(const Benchmark *benchmark, const char *client)
{
    const Service *service = &benchmark->service;
    GString *script = g_string_new(NULL);
    append_step(script, "set -m\n", service->start, " &\nset +m\n");
    append_step(script, "until", service->ready, " >/dev/null 2>&1; do sleep 0.1; done\n");
    append_step(script, "", service->warmup, "\n");
    append_step(script, "", benchmark->before, "\n");
    append_step(script, "", client, "\n");
    append_step(script, "", service->stop, " || :\n");
    g_string_append(script, "kill -- -$! || :\nwait\n");
    return g_string_free(script, FALSE);
}
