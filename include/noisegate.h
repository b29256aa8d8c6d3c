/* noisegate.h: time CUDA kernels the way their authors expect. One header, for C and C++.
 *
 *     static void launch(cudaStream_t stream, void *data) { scale<<<grid, 256, 0, stream>>>(...); }
 *
 *     NoisegateCase scale = noisegate_case("scale", launch, &buffers);
 *     scale.bytes = 2.0 * n * sizeof(float);
 *     scale.check = matches_reference;
 *     return noisegate_run(&scale, 1);
 *
 * It prints noisegate's `json` format. An iteration's time runs from the first start to the last
 * end of the work that it launched. Under `gpu: true` those come from CUPTI. Anywhere else they
 * come from CUDA events, which add some microseconds, and the output says which it was. */
#ifndef NOISEGATE_H
#define NOISEGATE_H

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    void (*launch)(cudaStream_t stream, void *data); /* enqueues one iteration on `stream` */
    void *data;
    int (*check)(void *data); /* nonzero if the first iteration's result is right; may be NULL */
    double flops, bytes;      /* the work of one iteration; 0 leaves out that rate */
    int warmup, iterations;
    int cold;  /* evict L2 before each iteration */
    int graph; /* capture one iteration, and time its replays */
} NoisegateCase;

/* A case with the defaults: 5 warm-ups, then 30 cold iterations, with no graph. */
static inline NoisegateCase noisegate_case(const char *name, void (*launch)(cudaStream_t, void *),
                                           void *data)
{
    NoisegateCase result = {name, launch, data, NULL, 0, 0, 5, 30, 1, 0};
    return result;
}

/* Times the cases and prints them. Returns an exit status: 0, or 1 after saying what failed. */
static inline int noisegate_run(const NoisegateCase *cases, size_t count);

/* The rest is private. Its functions return NULL, or the reason why they failed. */

typedef struct {
    uint64_t (*span)(void); /* both the tracer's, or both NULL */
    int (*evict)(cudaStream_t);
    cudaStream_t stream;
    cudaEvent_t start, end;
    void *buffer;
    size_t buffer_size;
    cudaGraphExec_t graph;
} NoisegateTimer;

#define NOISEGATE_TRY(call)                                                                        \
    do {                                                                                           \
        cudaError_t noisegate_status = (call);                                                     \
        if (noisegate_status != cudaSuccess)                                                       \
            return cudaGetErrorString(noisegate_status);                                           \
    } while (0)

static inline void noisegate_find_tracer(NoisegateTimer *timer)
{
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *tracer = path ? dlopen(path, RTLD_NOW | RTLD_NOLOAD) : NULL;
    void *span = tracer ? dlsym(tracer, "noisegate_tracer_span") : NULL;
    void *evict = span ? dlsym(tracer, "noisegate_tracer_evict") : NULL;
    memcpy(&timer->span, &span, sizeof span);
    memcpy(&timer->evict, &evict, sizeof evict);
}

static inline const char *noisegate_open(NoisegateTimer *timer)
{
    NOISEGATE_TRY(cudaStreamCreate(&timer->stream));
    noisegate_find_tracer(timer);
    if (timer->span)
        return NULL;
    fputs("noisegate.h: warning: no tracer, so falling back to CUDA events, which add some "
          "microseconds to each time; set `gpu: true` for CUPTI's times\n",
          stderr);
    int device, cache;
    NOISEGATE_TRY(cudaGetDevice(&device));
    NOISEGATE_TRY(cudaDeviceGetAttribute(&cache, cudaDevAttrL2CacheSize, device));
    timer->buffer_size = 2 * (size_t)cache;
    NOISEGATE_TRY(cudaMalloc(&timer->buffer, timer->buffer_size));
    NOISEGATE_TRY(cudaEventCreate(&timer->start));
    NOISEGATE_TRY(cudaEventCreate(&timer->end));
    return NULL;
}

static inline void noisegate_close(NoisegateTimer *timer)
{
    if (timer->end)
        cudaEventDestroy(timer->end);
    if (timer->start)
        cudaEventDestroy(timer->start);
    if (timer->stream)
        cudaStreamDestroy(timer->stream);
    cudaFree(timer->buffer);
}

static inline cudaError_t noisegate_launch(NoisegateTimer *timer, const NoisegateCase *it)
{
    if (timer->graph)
        return cudaGraphLaunch(timer->graph, timer->stream);
    it->launch(timer->stream, it->data);
    return cudaGetLastError();
}

static inline const char *noisegate_capture(NoisegateTimer *timer, const NoisegateCase *it)
{
    cudaGraph_t graph;
    NOISEGATE_TRY(cudaStreamBeginCapture(timer->stream, cudaStreamCaptureModeGlobal));
    it->launch(timer->stream, it->data);
    NOISEGATE_TRY(cudaStreamEndCapture(timer->stream, &graph));
    NOISEGATE_TRY(cudaGraphInstantiateWithFlags(&timer->graph, graph, 0));
    NOISEGATE_TRY(cudaGraphDestroy(graph));
    return NULL;
}

static inline const char *noisegate_by_tracer(NoisegateTimer *timer, const NoisegateCase *it,
                                              double *seconds)
{
    if (it->cold && !timer->evict(timer->stream))
        return "the tracer could not flush L2";
    NOISEGATE_TRY(cudaDeviceSynchronize());
    timer->span();
    NOISEGATE_TRY(noisegate_launch(timer, it));
    NOISEGATE_TRY(cudaDeviceSynchronize());
    *seconds = (double)timer->span() * 1e-9;
    return *seconds > 0 ? NULL : "it launched nothing, or another profiler has taken CUPTI";
}

static inline const char *noisegate_by_events(NoisegateTimer *timer, const NoisegateCase *it,
                                              double *seconds)
{
    float milliseconds;
    if (it->cold)
        NOISEGATE_TRY(cudaMemsetAsync(timer->buffer, 0, timer->buffer_size, timer->stream));
    NOISEGATE_TRY(cudaEventRecord(timer->start, timer->stream));
    NOISEGATE_TRY(noisegate_launch(timer, it));
    NOISEGATE_TRY(cudaEventRecord(timer->end, timer->stream));
    NOISEGATE_TRY(cudaDeviceSynchronize());
    NOISEGATE_TRY(cudaEventElapsedTime(&milliseconds, timer->start, timer->end));
    *seconds = milliseconds * 1e-3;
    return NULL;
}

/* The mean, since timestamps move in steps that a median would stick to. */
static inline const char *noisegate_time(NoisegateTimer *timer, const NoisegateCase *it,
                                         double *mean)
{
    if (!it->name || !it->launch || it->iterations < 1 || it->warmup < 0)
        return "a case needs a name, a launch function and at least one iteration";
    NOISEGATE_TRY(cudaDeviceSynchronize());
    NOISEGATE_TRY(noisegate_launch(timer, it));
    NOISEGATE_TRY(cudaDeviceSynchronize());
    if (it->check && !it->check(it->data))
        return "its result differs from the reference";
    const char *failure = it->graph ? noisegate_capture(timer, it) : NULL;
    for (int i = -it->warmup; !failure && i < it->iterations; i++) {
        double seconds = 0;
        failure = (timer->span ? noisegate_by_tracer : noisegate_by_events)(timer, it, &seconds);
        *mean += i < 0 ? 0 : seconds / it->iterations;
    }
    if (timer->graph)
        cudaGraphExecDestroy(timer->graph);
    timer->graph = NULL;
    return failure;
}

static inline void noisegate_print_row(const char *before, const char *name, const char *measure,
                                       double value, const char *unit, const char *rest)
{
    printf("%s\n  {\"name\": \"", before);
    for (; *name; name++)
        printf(*name == '"' || *name == '\\' || (unsigned char)*name < ' ' ? "\\u%04x" : "%c",
               *name);
    /* Written without a decimal point, which the program's locale may spell as a comma. */
    printf("\", \"measure\": \"%s\", \"value\": %.0fe-9, \"unit\": \"%s\", %s}", measure,
           value * 1e9, unit, rest);
}

static inline void noisegate_print(const NoisegateCase *it, double seconds, int traced, int first)
{
    const char *timer = traced ? "\"timer\": \"cupti\"" : "\"timer\": \"cuda-events\"";
    char derived[64];
    snprintf(derived, sizeof derived, "%s, \"derived\": true", timer);
    noisegate_print_row(first ? "" : ",", it->name, "time", seconds * 1e6, "us", timer);
    if (it->flops > 0)
        noisegate_print_row(",", it->name, "tflops", it->flops / seconds / 1e12, "TFLOP/s",
                            derived);
    if (it->bytes > 0)
        noisegate_print_row(",", it->name, "bandwidth", it->bytes / seconds / 1e12, "TB/s",
                            derived);
}

/* Nothing is printed until every case has run, so that a case's own output cannot split ours. */
static inline int noisegate_run(const NoisegateCase *cases, size_t count)
{
    NoisegateTimer timer;
    memset(&timer, 0, sizeof timer);
    double *seconds = (double *)calloc(count + 1, sizeof *seconds);
    const char *name = NULL, *failure = seconds ? noisegate_open(&timer) : "out of memory";
    for (size_t i = 0; !failure && i < count; i++) {
        name = cases[i].name;
        failure = noisegate_time(&timer, &cases[i], &seconds[i]);
    }
    if (failure) {
        fprintf(stderr, "noisegate.h: %s: %s\n", name ? name : "cannot start", failure);
    } else {
        putchar('[');
        for (size_t i = 0; i < count; i++)
            noisegate_print(&cases[i], seconds[i], timer.span != NULL, i == 0);
        puts("\n]");
    }
    noisegate_close(&timer);
    free(seconds);
    return failure != NULL;
}

#undef NOISEGATE_TRY
#endif
