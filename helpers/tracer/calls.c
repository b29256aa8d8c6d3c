/* The runtime launches through the driver, so the driver's callbacks see every launch. They cost
 * host time, and so stay off until something needs them.
 *
 * Inside a callback, CUPTI supports only the driver's calls that synchronise. Others are made there
 * only for a cold cache, and to wait for the work of a program that has several contexts. */
#include "helpers/tracer/calls.h"

#include "helpers/tracer/cold.h"
#include "helpers/tracer/contexts.h"
#include "helpers/tracer/libraries.h"
#include "helpers/tracer/output.h"
#include "helpers/tracer/turns.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Above the id of any driver function, also in a CUPTI newer than our headers. */
#define CALLBACK_ID_LIMIT 2048

static struct {
    pthread_mutex_t lock;
    CUpti_SubscriberHandle subscriber;
    bool watching;
    atomic_bool ranged;
    uint8_t kinds[CALLBACK_ID_LIMIT]; /* CallKind */
} calls = {.lock = PTHREAD_MUTEX_INITIALIZER};

typedef struct {
    bool kernel;
    bool computes; /* a kernel or a graph, as opposed to a copy or a memset */
    CUstream stream;
} Launch;

static Launch describe_launch(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    const cuLaunchKernel_params *plain = call->functionParams;
    const cuLaunchKernelEx_params *extended = call->functionParams;
    const cuLaunchCooperativeKernel_params *cooperative = call->functionParams;
    const cuGraphLaunch_params *graph = call->functionParams;
    switch (id) {
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel:
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz:
        return (Launch){true, true, plain->hStream};
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx:
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz:
        return (Launch){true, true, extended->config ? extended->config->hStream : NULL};
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel:
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz:
        return (Launch){true, true, cooperative->hStream};
    case CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch:
    case CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch_ptsz:
        return (Launch){false, true, graph->hStream};
    default:
        return (Launch){0};
    }
}

/* Before it calls the code that it measures, nvbench launches a kernel that spins until the host
 * releases it. Waiting for the GPU meanwhile would be a deadlock. It has flushed L2 by then. */
static bool blocks_stream(Launch launch, const CUpti_CallbackData *call)
{
    return launch.kernel && call->symbolName && strstr(call->symbolName, "12block_stream");
}

static CUstream stream_of(CallKind kind, Launch launch, const CUpti_CallbackData *call)
{
    const cuStreamSynchronize_params *sync = call->functionParams;
    return kind == CALL_SYNC_STREAM ? sync->hStream : launch.computes ? launch.stream : ANY_STREAM;
}

static void on_call(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    if (contexts_synchronizing)
        return;
    CallKind kind = calls.kinds[id];
    Launch launch = describe_launch(id, call);
    if (call->callbackSite == CUPTI_API_EXIT) {
        bool waited = kind >= CALL_SYNC_ALL && kind <= CALL_SYNC_EVENT;
        contexts_blocked = blocks_stream(launch, call) || (contexts_blocked && !waited);
        turns_call_ends(kind, stream_of(kind, launch, call));
        return;
    }
    if (blocks_stream(launch, call))
        turns_take();
    turns_call_begins(kind, stream_of(kind, launch, call));
    if (calls.ranged && kind == CALL_LAUNCH)
        output_line(TRACE_CALL, NUMBERS(output_thread(), call->correlationId), NULL);
    if (launch.computes && cold_wanted() && !contexts_blocked && !blocks_stream(launch, call)) {
        bool per_thread = !launch.stream && strstr(call->functionName, "_ptsz");
        cold_before_launch(per_thread ? CU_STREAM_PER_THREAD : launch.stream);
    }
}

/* CUPTI's memory records leave out what a program maps for itself, as PyTorch's expandable segments
 * and ggml's pool do. Both calls take the address and then the size. */
static void on_mapping(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    const cuMemUnmap_params *mapping = call->functionParams;
    const CUresult *result = call->functionReturnValue;
    if (call->callbackSite == CUPTI_API_EXIT && *result == CUDA_SUCCESS)
        output_line(id == CUPTI_DRIVER_TRACE_CBID_cuMemMap ? TRACE_TAKEN : TRACE_FREED,
                    NUMBERS(output_time(), mapping->size), NULL);
}

static void keep_module(const CUpti_ModuleResourceData *module)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/XXXXXX", getenv(TRACER_MODULES_VARIABLE));
    int file = mkostemp(path, O_CLOEXEC);
    if (write(file, module->pCubin, module->cubinSize) != (ssize_t)module->cubinSize)
        unlink(path);
    close(file);
}

static void on_event(void *data, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                     const void *event)
{
    (void)data;
    const CUpti_ResourceData *resource = event;
    bool maps = id == CUPTI_DRIVER_TRACE_CBID_cuMemMap || id == CUPTI_DRIVER_TRACE_CBID_cuMemUnmap;
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API && maps)
        on_mapping(id, event);
    else if (domain == CUPTI_CB_DOMAIN_DRIVER_API)
        on_call(id, event);
    else if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED)
        keep_module(resource->resourceDescriptor);
    else if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED)
        contexts_replace(NULL, resource->context);
    else if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING)
        contexts_replace(resource->context, NULL);
}

static bool enable(CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    return cupti_check(api.cuptiEnableCallback(1, calls.subscriber, domain, id),
                       "watch the driver");
}

static CallKind kind_of(CUpti_CallbackId id)
{
    static const struct {
        const char *prefix;
        CallKind kind;
    } kinds[] = {
        {"cuLaunch", CALL_LAUNCH},
        {"cuGraphLaunch", CALL_LAUNCH},
        {"cuMemcpy", CALL_LAUNCH},
        {"cuMemset", CALL_LAUNCH},
        {"cuEventRecord", CALL_EVENT},
        {"cuCtxSynchronize", CALL_SYNC_ALL},
        {"cuStreamSynchronize", CALL_SYNC_STREAM},
        {"cuEventSynchronize", CALL_SYNC_EVENT},
        {"cuStreamBeginCapture", CALL_CAPTURE_BEGIN},
        {"cuStreamEndCapture", CALL_CAPTURE_END},
    };
    const char *name = NULL;
    api.cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &name);
    for (size_t i = 0; name && i < COUNT(kinds); i++)
        if (strncmp(name, kinds[i].prefix, strlen(kinds[i].prefix)) == 0)
            return kinds[i].kind == CALL_LAUNCH || turns_wanted() || cold_wanted() ? kinds[i].kind
                                                                                   : CALL_NONE;
    return CALL_NONE;
}

/* A range may open before CUDA starts, or after. */
static void watch_launches_if_needed(void)
{
    pthread_mutex_lock(&calls.lock);
    bool needed = calls.ranged || cold_wanted() || turns_wanted();
    if (needed && calls.subscriber && !calls.watching) {
        calls.watching = true;
        for (CUpti_CallbackId id = 1; id < CALLBACK_ID_LIMIT; id++)
            if ((calls.kinds[id] = kind_of(id)) && !enable(CUPTI_CB_DOMAIN_DRIVER_API, id))
                break;
    }
    pthread_mutex_unlock(&calls.lock);
}

bool calls_start(void)
{
    if (!cupti_check(api.cuptiSubscribe(&calls.subscriber, on_event, NULL), "start"))
        return false;
    watch_launches_if_needed();
    return (!getenv(TRACER_MODULES_VARIABLE) ||
            enable(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED)) &&
           enable(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuMemMap) &&
           enable(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuMemUnmap) &&
           enable(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_CREATED) &&
           enable(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING);
}

void calls_range_opened(void)
{
    if (!atomic_exchange(&calls.ranged, true))
        watch_launches_if_needed();
}
