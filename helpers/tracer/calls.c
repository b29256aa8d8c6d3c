/* The runtime launches through the driver, so the driver's callbacks see every launch. They cost
 * host time, and so stay off until something needs them. */
#include "helpers/tracer/tracer.h"

#include <pthread.h>
#include <search.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define MOST_CONTEXTS 256

/* Above the id of any driver function, also in a CUPTI newer than our headers. */
#define CALLBACK_ID_LIMIT 2048

static struct {
    pthread_mutex_t lock;
    CUpti_SubscriberHandle subscriber;
    bool watching, frames_wanted;
    atomic_bool ranged;
    uint8_t kinds[CALLBACK_ID_LIMIT]; /* CallKind */
    void *framed; /* a search tree of the functions whose frames are in the trace */
    _Atomic(CUcontext) contexts[MOST_CONTEXTS];
} calls = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* The thread is in calls_synchronize, whose calls are not the program's. */
static _Thread_local bool synchronizing;

typedef struct {
    bool computes;       /* a kernel or a graph, as opposed to a copy or a memset */
    CUfunction function; /* NULL for a graph */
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
        return (Launch){true, plain->f, plain->hStream};
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx:
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz:
        return (Launch){true, extended->f, extended->config ? extended->config->hStream : NULL};
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel:
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz:
        return (Launch){true, cooperative->f, cooperative->hStream};
    case CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch:
    case CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch_ptsz:
        return (Launch){true, NULL, graph->hStream};
    default:
        return (Launch){0};
    }
}

static int compare_pointers(const void *left, const void *right)
{
    return ((uintptr_t)left > (uintptr_t)right) - ((uintptr_t)left < (uintptr_t)right);
}

/* Kernel records say 0 for local memory whatever a kernel spills, so the driver is asked. A launch
 * takes either of two kinds of handle. */
static void write_frame(CUfunction function, const char *name)
{
    pthread_mutex_lock(&calls.lock);
    bool known = tfind(function, &calls.framed, compare_pointers);
    tsearch(function, &calls.framed, compare_pointers);
    pthread_mutex_unlock(&calls.lock);

    const CUfunction_attribute local = CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES;
    int bytes;
    CUdevice device;
    if (known || !name || api.cuCtxGetDevice(&device) != CUDA_SUCCESS)
        return;
    if (api.cuFuncGetAttribute(&bytes, local, function) == CUDA_SUCCESS ||
        api.cuKernelGetAttribute(&bytes, local, (CUkernel)function, device) == CUDA_SUCCESS)
        output_line(TRACE_FRAME, NUMBERS(bytes), name);
}

static CUstream stream_of(CallKind kind, Launch launch, const CUpti_CallbackData *call)
{
    const cuStreamSynchronize_params *sync = call->functionParams;
    return kind == CALL_SYNC_STREAM ? sync->hStream : launch.computes ? launch.stream : ANY_STREAM;
}

static void on_call(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    if (synchronizing)
        return;
    CallKind kind = calls.kinds[id];
    Launch launch = describe_launch(id, call);
    if (call->callbackSite == CUPTI_API_EXIT) {
        if (calls.frames_wanted && launch.function)
            write_frame(launch.function, call->symbolName);
        turns_call_ends(kind, stream_of(kind, launch, call));
        return;
    }
    turns_call_begins(kind, stream_of(kind, launch, call));
    if (calls.ranged && kind == CALL_LAUNCH)
        output_line(TRACE_CALL, NUMBERS(output_thread(), call->correlationId), NULL);
    if (launch.computes && cold_wanted()) {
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

static void replace_context(CUcontext old, CUcontext new)
{
    for (size_t i = 0; i < MOST_CONTEXTS; i++) {
        CUcontext expected = old;
        if (atomic_compare_exchange_strong(&calls.contexts[i], &expected, new))
            return;
    }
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
    else if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED)
        replace_context(NULL, resource->context);
    else if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING)
        replace_context(resource->context, NULL);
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
            return kinds[i].kind == CALL_LAUNCH || turns_wanted() ? kinds[i].kind : CALL_NONE;
    return CALL_NONE;
}

/* A range may open before CUDA starts, or after. */
static void watch_launches_if_needed(void)
{
    pthread_mutex_lock(&calls.lock);
    bool needed = calls.ranged || calls.frames_wanted || cold_wanted() || turns_wanted();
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
    calls.frames_wanted = getenv(TRACER_FRAMES_VARIABLE);
    if (!cupti_check(api.cuptiSubscribe(&calls.subscriber, on_event, NULL), "start"))
        return false;
    watch_launches_if_needed();
    return enable(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuMemMap) &&
           enable(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuMemUnmap) &&
           enable(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_CREATED) &&
           enable(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING);
}

void calls_range_opened(void)
{
    if (!atomic_exchange(&calls.ranged, true))
        watch_launches_if_needed();
}

void calls_synchronize(void)
{
    CUcontext current = NULL;
    synchronizing = true;
    api.cuCtxGetCurrent(&current);
    for (size_t i = 0; i < MOST_CONTEXTS; i++) {
        CUcontext context = calls.contexts[i];
        if (context && api.cuCtxSetCurrent(context) == CUDA_SUCCESS)
            api.cuCtxSynchronize();
    }
    api.cuCtxSetCurrent(current);
    synchronizing = false;
}
