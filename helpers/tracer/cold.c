/* L2 is evicted by a memset of twice its size, on the stream of the launch that is to run cold.
 * Nothing else may run beside that memset, or its time would show in another's. */
#include "helpers/tracer/cold.h"

#include "helpers/tracer/libraries.h"
#include "helpers/tracer/output.h"
#include "helpers/tracer/ranges.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#define MOST_BUFFERS 256

typedef struct {
    uint32_t context; /* CUPTI's id, which unlike the handle is never used again */
    CUdeviceptr address;
    size_t words;
} Buffer;

static struct {
    pthread_mutex_t lock;
    bool wanted;
    atomic_bool due;
    _Atomic(CUstream) last_stream;
    Buffer buffers[MOST_BUFFERS];
    size_t count;
} cold = {.lock = PTHREAD_MUTEX_INITIALIZER};

__attribute__((constructor)) static void read_wish(void)
{
    cold.wanted = getenv(TRACER_COLD_VARIABLE);
}

static bool allocate(Buffer *buffer)
{
    CUdevice device;
    int cache = 0;
    if (api.cuCtxGetDevice(&device) != CUDA_SUCCESS)
        return false;
    api.cuDeviceGetAttribute(&cache, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, device);
    buffer->words = 2 * (size_t)cache / sizeof(uint32_t);
    uint64_t before = output_time();
    if (api.cuMemAlloc(&buffer->address, 2 * (size_t)cache) != CUDA_SUCCESS)
        return false;
    /* So that it is no part of the program's peak. */
    output_line(TRACE_FREED, NUMBERS(before, 2 * (size_t)cache), NULL);
    return true;
}

static const Buffer *current_buffer(void)
{
    CUcontext context = NULL;
    uint32_t id = 0;
    api.cuCtxGetCurrent(&context);
    api.cuptiGetContextId(context, &id);
    for (size_t i = 0; i < cold.count; i++)
        if (cold.buffers[i].context == id)
            return &cold.buffers[i];
    if (cold.count == MOST_BUFFERS || !allocate(&cold.buffers[cold.count]))
        return NULL;
    cold.buffers[cold.count].context = id;
    return &cold.buffers[cold.count++];
}

bool cold_try_evict(CUstream stream)
{
    pthread_mutex_lock(&cold.lock);
    const Buffer *buffer = current_buffer();
    pthread_mutex_unlock(&cold.lock);
    return buffer && !api.cuMemsetD32Async(buffer->address, COLD_PATTERN, buffer->words, stream);
}

bool cold_evict(CUstream stream)
{
    if (cold_try_evict(stream))
        return true;
    output_fault("L2 could not be flushed: leave twice its size free on the GPU, or do without "
                 "`cold_cache`");
    return false;
}

bool cold_wanted(void)
{
    return cold.wanted;
}

void cold_pass_begins(void)
{
    cold.due = true;
}

void cold_before_launch(CUstream stream)
{
    bool by_range = ranges_named();
    if (by_range && !cold.due)
        return;
    CUstreamCaptureStatus capture;
    if (api.cuStreamIsCapturing(stream, &capture) || capture != CU_STREAM_CAPTURE_STATUS_NONE)
        return;
    cold.due = false;
    if (atomic_exchange(&cold.last_stream, stream) != stream || by_range)
        api.cuCtxSynchronize();
    if (cold_evict(stream) && by_range)
        api.cuStreamSynchronize(stream);
}
