/* CUPTI asks for a buffer in the launching thread and returns it in a thread of its own. So all
 * the work is done on return, zeroing included, and a launch never meets a page that is new.
 *
 * The record types named here are those of CUDA 12.0. Later ones only add fields at the end. */
#include "helpers/tracer/activity.h"

#include "helpers/tracer/cold.h"
#include "helpers/tracer/libraries.h"
#include "helpers/tracer/output.h"

#include <pthread.h>
#include <search.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Each change of buffer holds a launch up, and each thread that launches has one. */
#define BUFFER_SIZE ((size_t)2 << 20)
#define SPARE_BUFFERS 16

/* An iteration with more launches is taken to be busy during the rest of its span. */
#define MOST_STRETCHES ((size_t)1 << 20)

typedef struct {
    uint64_t start, end;
} Stretch;

typedef struct {
    uint64_t numbers[8]; /* as in TRACE_SHAPE */
    const char *name;
    uint64_t index;
} Shape;

static struct {
    pthread_mutex_t lock;
    uint8_t *spare[SPARE_BUFFERS];
    size_t count;
    atomic_int lent;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER};

static struct {
    pthread_mutex_t lock;
    void *shapes; /* a search tree */
    uint64_t shape_count;
    uint64_t first, last;       /* since activity_take_times, like the next four */
    uint64_t flushes, flushing; /* the time of all, and of those after the first work */
    Stretch *stretches;         /* NULL until that is first called */
    size_t stretch_count;
    atomic_uint devices; /* how many records of them have come */
} seen = {.lock = PTHREAD_MUTEX_INITIALIZER};

static atomic_bool started;
static pthread_mutex_t collecting = PTHREAD_MUTEX_INITIALIZER;

static int compare_shapes(const void *left, const void *right)
{
    const Shape *a = left, *b = right;
    int order = memcmp(a->numbers, b->numbers, sizeof a->numbers);
    return order ? order : strcmp(a->name, b->name);
}

static uint64_t shape_index(const Shape *shape)
{
    Shape **known = tfind(shape, &seen.shapes, compare_shapes);
    if (known)
        return (*known)->index;
    /* CUPTI's copy of the name goes when its module is unloaded. */
    size_t size = strlen(shape->name) + 1;
    Shape *kept = malloc(sizeof *kept + size);
    if (kept) {
        *kept = *shape;
        kept->name = memcpy(kept + 1, shape->name, size);
        kept->index = seen.shape_count;
        tsearch(kept, &seen.shapes, compare_shapes);
    }
    output_line(TRACE_SHAPE, shape->numbers, COUNT(shape->numbers), shape->name);
    return seen.shape_count++;
}

static void write_work(uint64_t start, uint64_t end, uint32_t device, uint32_t correlation,
                       const Shape *shape)
{
    output_line(TRACE_WORK, NUMBERS(start, end, device, correlation, shape_index(shape)), NULL);
    if (seen.stretches && seen.stretch_count < MOST_STRETCHES)
        seen.stretches[seen.stretch_count++] = (Stretch){start, end};
    else if (seen.stretches && end > seen.stretches[MOST_STRETCHES - 1].end)
        seen.stretches[MOST_STRETCHES - 1].end = end;
    seen.first = seen.last && seen.first < start ? seen.first : start;
    seen.last = seen.last > end ? seen.last : end;
}

#define WRITE_WORK(record, ...)                                                                    \
    write_work((record)->start, (record)->end, (record)->deviceId, (record)->correlationId,        \
               &(Shape){__VA_ARGS__})

static void write_kernel(const CUpti_ActivityKernel9 *kernel)
{
    WRITE_WORK(kernel, .name = kernel->name ? kernel->name : "unnamed",
               .numbers = {kernel->gridX, kernel->gridY, kernel->gridZ, kernel->blockX,
                           kernel->blockY, kernel->blockZ, kernel->registersPerThread,
                           kernel->staticSharedMemory + kernel->dynamicSharedMemory});
}

static void write_copy(const CUpti_ActivityMemcpy5 *copy)
{
    WRITE_WORK(copy, .name = copy->copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD ? "[copy to device]"
                             : copy->copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH ? "[copy to host]"
                                                                                 : "[copy]");
}

static void write_memset(const CUpti_ActivityMemset4 *set)
{
    if (set->value != COLD_PATTERN) {
        WRITE_WORK(set, .name = TRACE_MEMSET);
        return;
    }
    output_line(TRACE_FLUSH, NUMBERS(set->start, set->end, set->deviceId), NULL);
    seen.flushes += set->end - set->start;
    if (seen.last)
        seen.flushing += set->end - set->start;
}

static void write_memory(const CUpti_ActivityMemory3 *memory)
{
    bool taken = memory->memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION;
    if (memory->memoryKind > CUPTI_ACTIVITY_MEMORY_KIND_PINNED)
        output_line(taken ? TRACE_TAKEN : TRACE_FREED, NUMBERS(memory->timestamp, memory->bytes),
                    NULL);
}

/* A MIG instance's `uuid` is that of the whole GPU. A device that CUDA hides may have the id of one
 * that it shows, and must not take that one's place. */
static void write_device(const CUpti_ActivityDevice4 *device)
{
    static bool shown[UINT8_MAX + 1];
    seen.devices++;
    if (!device->isCudaVisible && shown[(uint8_t)device->id])
        return;
    shown[(uint8_t)device->id] = device->isCudaVisible;

    const CUuuid *uuid = device->isMigEnabled ? &device->migUuid : &device->uuid;
    char text[256];
    char *at = stpcpy(text, device->isMigEnabled ? "MIG" : "GPU");
    for (size_t i = 0; i < sizeof uuid->bytes; i++) {
        bool dash = i == 0 || i == 4 || i == 6 || i == 8 || i == 10;
        at += sprintf(at, "%s%02x", dash ? "-" : "", (uint8_t)uuid->bytes[i]);
    }
    snprintf(at, text + sizeof text - at, " %s", device->name ? device->name : "GPU");
    output_line(TRACE_DEVICE, NUMBERS(device->id), text);
}

static void write_record(const CUpti_Activity *record)
{
    switch (record->kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        write_kernel((const void *)record);
        break;
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        write_copy((const void *)record);
        break;
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
        WRITE_WORK((const CUpti_ActivityMemcpyPtoP4 *)record, .name = "[copy to peer]");
        break;
    case CUPTI_ACTIVITY_KIND_MEMSET:
        write_memset((const void *)record);
        break;
    case CUPTI_ACTIVITY_KIND_MEMORY2:
        write_memory((const void *)record);
        break;
    case CUPTI_ACTIVITY_KIND_DEVICE:
        write_device((const void *)record);
        break;
    default:
        break;
    }
}

static void lend_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
    pthread_mutex_lock(&pool.lock);
    *buffer = pool.count ? pool.spare[--pool.count] : NULL;
    pthread_mutex_unlock(&pool.lock);
    if (!*buffer)
        *buffer = mmap(NULL, BUFFER_SIZE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    *size = BUFFER_SIZE;
    *most_records = 0;
    if (*buffer == MAP_FAILED) {
        *buffer = NULL;
        output_fault("the tracer ran out of memory: give the benchmark more");
        return;
    }
    pool.lent++;
    output_line(TRACE_LENT, NO_NUMBERS, NULL);
    output_commit();
}

static void keep_buffer(uint8_t *buffer, size_t used)
{
    memset(buffer, 0, used);
    pthread_mutex_lock(&pool.lock);
    bool room = pool.count < SPARE_BUFFERS;
    if (room)
        pool.spare[pool.count++] = buffer;
    pthread_mutex_unlock(&pool.lock);
    if (!room)
        munmap(buffer, BUFFER_SIZE);
}

static void take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                        size_t used)
{
    (void)size;
    pthread_mutex_lock(&seen.lock);
    CUpti_Activity *record = NULL;
    while (used && api.cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS)
        write_record(record);
    pthread_mutex_unlock(&seen.lock);

    size_t dropped = 0;
    api.cuptiActivityGetNumDroppedRecords(context, stream, &dropped);
    if (dropped)
        output_line(TRACE_DROPPED, NUMBERS(dropped), NULL);
    output_line(TRACE_RETURNED, NO_NUMBERS, NULL);
    output_commit();
    keep_buffer(buffer, used);
    pool.lent--;
}

bool activity_start(void)
{
    static const CUpti_ActivityKind kinds[] = {
        CUPTI_ACTIVITY_KIND_DEVICE, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
        CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
        CUPTI_ACTIVITY_KIND_MEMSET, CUPTI_ACTIVITY_KIND_MEMORY2};
    api.cuptiActivitySetAttribute(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, &(size_t){1},
                                  &(uint8_t){true});
    started = cupti_check(api.cuptiActivityRegisterCallbacks(lend_buffer, take_buffer),
                          "take the tracer's buffers");
    for (size_t i = 0; started && i < COUNT(kinds); i++)
        started = cupti_check(api.cuptiActivityEnable(kinds[i]), "start tracing");
    return started;
}

bool activity_collect(void)
{
    pthread_mutex_lock(&collecting);
    if (pool.lent)
        api.cuptiActivityFlushAll(0);
    pthread_mutex_unlock(&collecting);
    return !pool.lent;
}

/* A later client replaces our buffer callbacks, and nobody is told. Asking for the devices again
 * makes records that must reach us unless that has happened, or the process sees no GPU. */
void activity_finish(void)
{
    pthread_mutex_lock(&collecting);
    unsigned before = seen.devices;
    api.cuptiActivityEnableAndDump(CUPTI_ACTIVITY_KIND_DEVICE);
    api.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    bool no_gpu = !before && !pool.lent;
    if (seen.devices == before && !no_gpu)
        output_line(TRACE_RIVAL, NO_NUMBERS, NULL);
    output_commit();
    pthread_mutex_unlock(&collecting);
}

bool activity_is_started(void)
{
    return started;
}

static int compare_starts(const void *left, const void *right)
{
    const Stretch *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static uint64_t busy_time(Stretch *stretches, size_t count)
{
    uint64_t busy = 0, until = 0;
    qsort(stretches, count, sizeof *stretches, compare_starts);
    for (const Stretch *each = stretches; each < stretches + count; each++) {
        if (each->end > until) {
            busy += each->end - (each->start > until ? each->start : until);
            until = each->end;
        }
    }
    return busy;
}

Times activity_take_times(void)
{
    activity_collect();
    pthread_mutex_lock(&seen.lock);
    bool whole = seen.first && seen.first + seen.flushing < seen.last;
    Times times = {whole ? seen.last - seen.first - seen.flushing : 0,
                   seen.stretches ? busy_time(seen.stretches, seen.stretch_count) : 0,
                   seen.flushes};
    seen.stretches = seen.stretches ? seen.stretches : calloc(MOST_STRETCHES, sizeof(Stretch));
    seen.first = seen.last = seen.flushes = seen.flushing = seen.stretch_count = 0;
    pthread_mutex_unlock(&seen.lock);
    return times;
}
