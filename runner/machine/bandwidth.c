#include "runner/machine/bandwidth.h"

#include "util/file.h"

#include <math.h>
#include <unistd.h>

#define TRIES 5
#define SMALLEST_BUFFER (512 * MEBIBYTE)
#define LARGEST_BUFFER (4096 * MEBIBYTE)
#define CHAINS 12 /* independent sums: enough to hide the latency, few enough for 16 registers */
#define STEPS (1 << 24)

typedef struct {
    char *memory;
    size_t size;
    double done;            /* bytes or operations */
    volatile double result; /* keeps the compiler from dropping the work */
} Share;

/* The C library has the best loops for this CPU. */
static void *fill(void *data)
{
    Share *share = data;
    memset(share->memory, 1, share->size);
    share->done = share->size;
    return NULL;
}

static void *scan(void *data)
{
    Share *share = data;
    share->result = memchr(share->memory, 0, share->size) != NULL;
    share->done = share->size;
    return NULL;
}

static void *copy(void *data)
{
    Share *share = data;
    memcpy(share->memory, share->memory + share->size / 2, share->size / 2);
    share->done = share->size;
    return NULL;
}

// clang-format off
#define DEFINE_MULTIPLY_ADD(name, width)                                                           \
    static void *name(void *data)                                                                  \
    {                                                                                              \
        Share *share = data;                                                                       \
        float __attribute__((vector_size(width))) sums[CHAINS] = {0};                              \
        for (int chain = 0; chain < CHAINS; chain++)                                               \
            sums[chain] += (float)share->result + chain;                                           \
        for (int step = 0; step < STEPS; step++) {                                                 \
            _Pragma("GCC unroll 12")                                                               \
            for (int chain = 0; chain < CHAINS; chain++)                                           \
                sums[chain] = sums[chain] * 0.999F + 1.0F;                                         \
        }                                                                                          \
        for (size_t i = 0; i < CHAINS * (width) / sizeof(float); i++)                              \
            share->result = sums[i % CHAINS][i / CHAINS];                                          \
        share->done = 2.0 * STEPS * CHAINS * (width) / sizeof(float);                              \
        return NULL;                                                                               \
    }

DEFINE_MULTIPLY_ADD(multiply_add_128, 16)
#ifdef __x86_64__
__attribute__((target("avx,fma"))) DEFINE_MULTIPLY_ADD(multiply_add_256, 32)
__attribute__((target("avx512f"))) DEFINE_MULTIPLY_ADD(multiply_add_512, 64)
#endif

static GThreadFunc widest_multiply_add(void)
// clang-format on
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f"))
        return multiply_add_512;
    if (__builtin_cpu_supports("fma"))
        return multiply_add_256;
#endif
    return multiply_add_128;
}

static double best_throughput(GThreadFunc work, Share *shares, guint count)
{
    g_autofree GThread **threads = g_new(GThread *, count);
    double best = 0;
    for (int try = 0; try < TRIES; try++) {
        gint64 start = g_get_monotonic_time();
        double done = 0;
        for (guint i = 0; i < count; i++)
            threads[i] = g_thread_new(NULL, work, &shares[i]);
        for (guint i = 0; i < count; i++) {
            g_thread_join(threads[i]);
            done += shares[i].done;
        }
        best = fmax(best, done * G_USEC_PER_SEC / (g_get_monotonic_time() - start));
    }
    return best;
}

double host_bandwidth(guint threads)
{
    size_t cache = MAX(sysconf(_SC_LEVEL3_CACHE_SIZE), 0);
    size_t wanted = MAX(8 * cache, 32 * MEBIBYTE * threads);
    size_t size = CLAMP(wanted, SMALLEST_BUFFER, LARGEST_BUFFER) / threads;
    g_autofree char *memory = g_malloc(size * threads);
    g_autofree Share *shares = g_new0(Share, threads);
    for (guint i = 0; i < threads; i++)
        shares[i] = (Share){memory + i * size, size};

    double best = best_throughput(fill, shares, threads);
    best = fmax(best, best_throughput(scan, shares, threads));
    return fmax(best, best_throughput(copy, shares, threads));
}

double host_rate(guint threads)
{
    g_autofree Share *shares = g_new0(Share, threads);
    return best_throughput(widest_multiply_add(), shares, threads);
}
