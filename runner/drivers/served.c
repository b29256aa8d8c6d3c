/* An instance is one row's visit to a server. The rows of a block's company visit the same servers:
 * one for each pair and arm. */
#include "runner/drivers/drivers.h"
#include "runner/machine/gpu_space.h"
#include "runner/process/cancel.h"
#include "runner/service/visit.h"
#include "util/list.h"

/* Servers that together take less of what they took alone have sized themselves by what was free.
 */
#define FULL_SIZE 0.9

/* A smaller share of a GPU is less than a context takes, and was taken by something else. */
#define LEAST_RESIDENT 0.001

typedef struct {
    Instance instance;
    const Block *block;
    guint pair;
    Visit *visit; /* NULL until it is opened */
    GArray
        *space; /* of a company's first, until it is weighed: that of the GPUs before it started */
} Guest;

static Guest *guest_new(const Block *block, guint arm, Activity activity)
{
    rig_begin(block);
    return g_memdup2(&(Guest){{arm, activity}, block, block->instances->len / block->arms->len},
                     sizeof(Guest));
}

static void guest_free(void *data)
{
    Guest *guest = data;
    g_clear_error(&guest->instance.failure);
    g_clear_pointer(&guest->visit, visit_free);
    g_clear_pointer(&guest->space, g_array_unref);
    g_free(guest);
}

static bool open_visit(Guest *guest, guint slot, GError **error)
{
    const Block *block = guest->block;
    const Rig *rig = block->rig;
    const Visit *companion = NULL;
    FOR_EACH (const Guest, other, block->company->instances) {
        if (!companion && other->pair == guest->pair && other->instance.arm == guest->instance.arm)
            companion = other->visit;
    }
    Execution *execution = companion
                               ? execution_beside(companion->execution, rig->row)
                               : execution_new(rig->row, guest->instance.arm, false, slot, error);
    if (!execution)
        return false;
    execution->open_cases = block->open_cases;
    execution->alive = block->plan->repeats ? block->plan->copies * block->arms->len : 1;
    guest->visit = visit_open(rig->probes, execution, companion);
    guest->visit->runs_wanted = MAX(block->plan->runs, 1);
    return true;
}

static void take_failure(Guest *guest)
{
    Instance *instance = &guest->instance;
    if (visit_check(guest->visit) || instance->failure)
        return;
    instance->failure = g_error_copy(guest->visit->failure);
    instance->activity = ACTIVITY_OVER;
}

static void take_readings(Guest *guest)
{
    take_failure(guest);
    guest->instance.activity = ACTIVITY_OVER;
    guest->instance.readings = guest->visit->execution->readings;
    guest->instance.disturbance = guest->visit->execution->disturbance;
}

static Instance *open_lone(Block *block, guint arm, GError **error G_GNUC_UNUSED)
{
    return &guest_new(block, arm, ACTIVITY_WAITING)->instance;
}

/* One turn is the whole life of a server, in which it answers every row. */
static bool serve_all(Instance *instance, GError **error)
{
    const Block *block = ((Guest *)instance)->block;
    g_autoptr(GPtrArray) guests = g_ptr_array_new(), visits = g_ptr_array_new();
    block->tell(block);
    FOR_EACH (Guest, guest, block->company->instances) {
        if (guest->instance.arm != instance->arm)
            continue;
        if (!open_visit(guest, 0, error))
            return false;
        g_ptr_array_add(guests, guest);
        g_ptr_array_add(visits, guest->visit);
    }
    visits_make(visits);
    FOR_EACH (Guest, guest, guests)
        take_readings(guest);
    return cancel_check(error);
}

static void close_nothing(GPtrArray *instances G_GNUC_UNUSED)
{
}

static Instance *open_together(Block *block, guint arm, GError **error)
{
    Guest *guest = guest_new(block, arm, ACTIVITY_FREE);
    guint slot = block->company->instances->len;
    guest->space = slot ? NULL : gpu_space_now();
    if (!open_visit(guest, slot, error)) {
        guest_free(guest);
        return NULL;
    }
    take_failure(guest);
    return &guest->instance;
}

static GPtrArray *servers_of(const GPtrArray *guests)
{
    GPtrArray *servers = g_ptr_array_new();
    FOR_EACH (const Guest, guest, guests) {
        if (!g_ptr_array_find(servers, guest->visit->server, NULL))
            g_ptr_array_add(servers, guest->visit->server);
    }
    return servers;
}

static char *row_of(const void *guest)
{
    return g_strdup(((const Guest *)guest)->visit->execution->row->name);
}

/* Row by row, and all of a row's servers at once. */
static void warm_up(const GPtrArray *guests)
{
    g_autoptr(GPtrArray) rows = list_group(guests, row_of);
    FOR_EACH (const GPtrArray, row, rows) {
        g_autoptr(GPtrArray) visits = g_ptr_array_new();
        FOR_EACH (Guest, guest, row) {
            guest->instance.activity = ACTIVITY_WAITING;
            if (visit_check(guest->visit))
                g_ptr_array_add(visits, guest->visit);
        }
        if (visits->len)
            visits_warm_up((Visit **)visits->pdata, visits->len);
    }
}

static bool load(GPtrArray *guests, GError **error)
{
    const Block *block = ((Guest *)guests->pdata[0])->block;
    Census *census = ((Rig *)block->rig)->census;
    g_autoptr(GPtrArray) servers = servers_of(guests), loading = g_ptr_array_new();
    FOR_EACH (Server, server, servers) {
        if (!server->ready)
            g_ptr_array_add(loading, server);
    }
    block->tell(block);
    if (loading->len)
        servers_load(loading, census);
    else if (servers_resume(servers, census, error))
        warm_up(guests);
    else
        return false;
    servers_hold(servers, census);
    FOR_EACH (Guest, guest, block->company->instances)
        take_failure(guest);
    return cancel_check(error);
}

/* Whoever started first would have the larger caches. */
static bool are_of_full_size(const Block *block, GError **error)
{
    const Block *company = block->company;
    Guest *first = company->instances->pdata[0];
    g_autoptr(GArray) space = g_steal_pointer(&first->space);
    if (!space || company->favoured != NO_ARM || block->plan->resident < LEAST_RESIDENT)
        return true;
    g_autoptr(GPtrArray) servers = servers_of(company->instances);
    double taken = gpu_space_taken(space), alone = servers->len * block->plan->resident;
    return taken >= FULL_SIZE * alone ||
           fail(error,
                "%u servers took %.0f%% of the free GPU memory together, and %.0f%% when each "
                "started alone, so the first ones would get more; give the server a fixed size",
                servers->len, 100 * taken, 100 * alone);
}

static bool run_client(Instance *instance, GError **error)
{
    Guest *guest = (Guest *)instance;
    const Block *block = guest->block;
    Census *census = ((Rig *)block->rig)->census;
    if ((instance->collided = !are_of_full_size(block, &instance->failure)))
        return true;
    g_autoptr(GPtrArray) one = list_of(guest->visit->server);
    block->tell(block);
    if (!servers_resume(one, census, error))
        return false;
    visit_run(guest->visit);
    servers_hold(one, census);
    take_failure(guest);
    instance->latest = list_at(guest->visit->runs, guest->visit->runs->len - 1);
    return cancel_check(error);
}

static void close_all(GPtrArray *guests)
{
    g_autoptr(GPtrArray) visits = g_ptr_array_new();
    FOR_EACH (const Guest, guest, guests)
        g_ptr_array_add(visits, guest->visit);
    if (visits->len)
        visits_close(visits, ((Rig *)((Guest *)guests->pdata[0])->block->rig)->census);
    FOR_EACH (Guest, guest, guests)
        take_readings(guest);
}

const Driver driver_fresh_server = {
    .name = "alone",
    .open = open_lone,
    .turn = serve_all,
    .close = close_nothing,
    .free = guest_free,
};

const Driver driver_lone_server = {
    .name = "server",
    .series = "of a reused server",
    .open = open_lone,
    .turn = serve_all,
    .close = close_nothing,
    .free = guest_free,
};

const Driver driver_servers = {
    .name = "servers",
    .series = "of servers in turns",
    .open = open_together,
    .advance = load,
    .turn = run_client,
    .close = close_all,
    .free = guest_free,
};
