#include "runner/service/visit.h"

#include "gate/verdict/runs.h"
#include "runner/machine/describe.h"
#include "runner/machine/gpu_space.h"
#include "runner/process/cancel.h"
#include "util/list.h"
#include "util/log.h"

#include <math.h>

/* `ready` is asked only now and then, and takes its own time. */
#define START_TIME_STEP 0.05

Visit *visit_open(ProbeSet *probes, Execution *execution, const Visit *companion)
{
    Visit *visit = g_new(Visit, 1);
    *visit =
        (Visit){companion ? g_rc_box_acquire(companion->server) : g_rc_box_new0(Server), probes,
                execution, 1, g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref)};
    if (!companion)
        visit->server->execution = execution;
    probe_set_start(probes, execution, &visit->failure);
    return visit;
}

void visit_free(Visit *visit)
{
    server_release(visit->server);
    g_clear_pointer(&visit->execution, execution_free);
    g_ptr_array_unref(visit->runs);
    g_clear_error(&visit->failure);
    g_free(visit);
}

/* If the client failed too, the server is the likely cause. */
bool visit_check(Visit *visit)
{
    const GError *cause = visit->server->failure;
    if (cause) {
        g_clear_error(&visit->failure);
        fail_with(&visit->failure, cause->code, "on %s: %s", visit->execution->dir->name,
                  cause->message);
    }
    return !visit->failure;
}

void visits_warm_up(Visit *const *visits, guint count)
{
    const Service *service = &visits[0]->execution->row->benchmark->service;
    if (!service->warmup)
        return;
    g_autofree Run *runs = g_new0(Run, count);
    g_autofree Outcome *outcomes = g_new0(Outcome, count);
    for (guint i = 0; i < count; i++) {
        runs[i] = (Run){execution_step(visits[i]->execution, service->warmup, service->timeout),
                        &outcomes[i]};
        runs[i].process.heartbeat = i ? NULL : "warming the service up";
    }
    processes_run(runs, count);
    for (guint i = 0; i < count; i++) {
        Visit *visit = visits[i];
        if ((visit->failure = runs[i].failure))
            fail_within(&visit->failure,
                        "on %s: the service's `warmup`: ", visit->execution->dir->name);
        server_account_for(visit->server, &visit->failure);
        outcome_clear(&outcomes[i]);
    }
}

void visit_run(Visit *visit)
{
    Server *server = visit->server;
    Execution *whole = visit->execution;
    g_autoptr(Execution) run = execution_within(whole);
    run->server = process_launcher(server->process);
    run->start_log = server->start_log->str;
    run->follows = visit->runs->len > 0;
    if (probe_set_execute(visit->probes, run, &visit->failure)) {
        g_ptr_array_add(visit->runs, g_ptr_array_ref(run->readings));
        whole->times_start |= run->times_start;
        outcome_clear(&whole->outcome);
        whole->outcome = run->outcome;
        run->outcome = (Outcome){0};
    }
    server_account_for(server, &visit->failure);
    visit_check(visit);
}

static void read_visit(Visit *visit)
{
    Execution *execution = visit->execution;
    if (!runs_combine(visit->runs, execution->row->name, execution->readings, &visit->failure)) {
        g_prefix_error(&visit->failure, "on %s: ", execution->dir->name);
        return;
    }
    Reading *start = readings_add(execution->readings, SOURCE_PROCESS, NULL, MEASURE_START,
                                  visit->server->seconds, UNIT_SECONDS);
    start->role = ROLE_SHOWN;
    start->rounding = START_TIME_STEP;
    execution_add_memory(execution, "service_memory", visit->server->memory);
    probe_set_read(visit->probes, execution, &visit->failure);
}

void visits_close(GPtrArray *visits, Census *census)
{
    guint arms = ((Visit *)visits->pdata[0])->execution->row->arm_count;
    for (guint arm = 0; arm < arms; arm++) {
        g_autoptr(GPtrArray) servers = g_ptr_array_new();
        FOR_EACH (const Visit, visit, visits) {
            if (visit->execution == visit->server->execution && visit->execution->arm == arm)
                g_ptr_array_add(servers, visit->server);
        }
        servers_stop(servers, census);
    }
    FOR_EACH (Visit, visit, visits)
        probe_set_stop(visit->probes, visit->execution);
    FOR_EACH (Visit, visit, visits) {
        if (visit_check(visit) && visit->runs->len && cancel_check(&visit->failure))
            read_visit(visit);
    }
}

static bool any_stands(GPtrArray *visits)
{
    bool any = false;
    FOR_EACH (Visit, visit, visits)
        any |= visit_check(visit);
    return any;
}

void visits_make(GPtrArray *visits)
{
    const Visit *first = visits->pdata[0];
    Server *server = first->server;
    g_autoptr(GPtrArray) one = list_of(server);
    g_autoptr(Census) census = census_new();
    bool weighs = first->execution->warm_up;
    g_autoptr(GArray) space = weighs ? gpu_space_now() : NULL;
    double room = memory_available();
    while (!server->ready && any_stands(visits)) {
        servers_load(one, census);
        if (server->seconds > 1)
            log_status("waiting for the service on %s", first->execution->dir->name);
    }
    double resident = weighs ? gpu_space_taken(space) : 0;
    FOR_EACH (Visit, visit, visits) {
        if (visit_check(visit))
            visits_warm_up(&visit, 1);
        while (visit_check(visit) && visit->runs->len < visit->runs_wanted)
            visit_run(visit);
    }
    double gpu = weighs ? gpu_space_taken(space) : 0, host = room - memory_available();
    visits_close(visits, census);
    FOR_EACH (Visit, visit, visits) {
        Execution *execution = visit->execution;
        execution->start_seconds = server->seconds;
        execution->load.resident = resident;
        execution->load.memory = fmax(execution->load.memory, gpu);
        execution->outcome.memory = fmax(host, server->memory);
    }
}

Execution *probe_set_run(ProbeSet *probes, guint arm, bool warm_up, GError **error)
{
    const BenchmarkRow *row = probe_set_row(probes);
    g_autoptr(Execution) execution = execution_new(row, arm, warm_up, 0, error);
    if (!execution || !row->benchmark->service.start)
        return execution && probe_set_execute(probes, execution, error)
                   ? g_steal_pointer(&execution)
                   : NULL;
    g_autoptr(Visit) visit = visit_open(probes, g_steal_pointer(&execution), NULL);
    g_autoptr(GPtrArray) one = list_of(visit);
    visits_make(one);
    if (visit->failure)
        g_propagate_error(error, g_steal_pointer(&visit->failure));
    else
        execution = g_steal_pointer(&visit->execution);
    return g_steal_pointer(&execution);
}
