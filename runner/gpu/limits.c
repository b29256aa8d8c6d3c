/* The driver is loaded only here and only when asked, so noisegate runs where there is none. */
#include "runner/gpu/limits.h"

#include <dlfcn.h>
#include <stdint.h>

#define COPY_BYTES ((size_t)512 << 20)
#define REPEATS 10
#define BLOCKS 16384
#define THREADS 256
#define ROUNDS 256

/* A round is 64 multiply-adds, in four chains that do not wait for each other. */
#define FMA_4                                                                                      \
    "fma.rn.f32 a, a, k, k; fma.rn.f32 b, b, k, k; fma.rn.f32 c, c, k, k; fma.rn.f32 d, d, k, "    \
    "k;\n"
#define FMA_16 FMA_4 FMA_4 FMA_4 FMA_4
#define OPERATIONS (2.0 * 64 * ROUNDS * THREADS * BLOCKS)

static const char program[] =
    ".version 7.0\n.target sm_50\n.address_size 64\n"
    ".visible .entry multiply_add(.param .u64 data, .param .u32 rounds) {\n"
    ".reg .f32 a, b, c, d, k; .reg .u32 left; .reg .u64 at; .reg .pred more;\n"
    "ld.param.u64 at, [data]; ld.param.u32 left, [rounds];\n"
    "ld.global.v4.f32 {a, b, c, d}, [at]; ld.global.f32 k, [at+16];\n"
    "again:\n" FMA_16 FMA_16 FMA_16 FMA_16
    "sub.u32 left, left, 1; setp.ne.u32 more, left, 0; @more bra again;\n"
    "st.global.v4.f32 [at], {a, b, c, d}; ret;\n}\n";

/* The little of cuda.h that is used. Handles are pointers, and 0 is success. */
typedef struct {
    int (*init)(unsigned flags);
    int (*describe)(int result, const char **text);
    int (*name)(char *name, int size, int device);
    int (*create_context)(void **context, unsigned flags, int device);
    int (*destroy_context)(void *context);
    int (*synchronize)(void);
    int (*allocate)(uint64_t *address, size_t size);
    int (*copy)(uint64_t to, uint64_t from, size_t size);
    int (*load)(void **module, const void *image);
    int (*find)(void **function, void *module, const char *name);
    int (*launch)(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                  unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                  void *stream, void **arguments, void **extra);

    uint64_t memory;
    void *kernel;
} Driver;

static bool driver_load(Driver *driver, GError **error)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library)
        return fail(error, "no NVIDIA driver was found (%s)", dlerror());
    const struct {
        const char *symbol;
        void *pointer;
    } functions[] = {
        {"cuInit", &driver->init},
        {"cuGetErrorString", &driver->describe},
        {"cuDeviceGetName", &driver->name},
        {"cuCtxCreate_v2", &driver->create_context},
        {"cuCtxDestroy_v2", &driver->destroy_context},
        {"cuCtxSynchronize", &driver->synchronize},
        {"cuMemAlloc_v2", &driver->allocate},
        {"cuMemcpyDtoD_v2", &driver->copy},
        {"cuModuleLoadData", &driver->load},
        {"cuModuleGetFunction", &driver->find},
        {"cuLaunchKernel", &driver->launch},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        if (!(*(void **)functions[i].pointer = dlsym(library, functions[i].symbol)))
            return fail(error, "the NVIDIA driver has no %s", functions[i].symbol);
    }
    return true;
}

static bool check(const Driver *driver, int result, GError **error)
{
    const char *text = NULL;
    if (result)
        driver->describe(result, &text);
    return !result || fail(error, "the GPU cannot be used: %s", text ? text : "unknown error");
}

static int copy(Driver *driver)
{
    return driver->copy(driver->memory + COPY_BYTES, driver->memory, COPY_BYTES);
}

static int compute(Driver *driver)
{
    void *arguments[] = {&driver->memory, &(uint32_t){ROUNDS}};
    return driver->launch(driver->kernel, BLOCKS, 1, 1, THREADS, 1, 1, 0, NULL, arguments, NULL);
}

/* The best of some batches, each long enough for the host's clock. */
static bool best_rate(Driver *driver, int (*enqueue)(Driver *), double work, double *rate,
                      GError **error)
{
    for (int batch = 0; batch < REPEATS; batch++) {
        gint64 start = g_get_monotonic_time();
        for (int i = 0; i < REPEATS; i++)
            if (!check(driver, enqueue(driver), error))
                return false;
        if (!check(driver, driver->synchronize(), error))
            return false;
        *rate = MAX(*rate, work * REPEATS * G_USEC_PER_SEC / (g_get_monotonic_time() - start));
    }
    return true;
}

bool gpu_measure_limits(GpuLimits *limits, GError **error)
{
    *limits = (GpuLimits){0};
    Driver driver;
    void *context, *module;
    if (!driver_load(&driver, error) || !check(&driver, driver.init(0), error) ||
        !check(&driver, driver.name(limits->model, sizeof limits->model, 0), error) ||
        !check(&driver, driver.create_context(&context, 0, 0), error))
        return false;
    bool measured = check(&driver, driver.allocate(&driver.memory, 2 * COPY_BYTES), error) &&
                    check(&driver, driver.load(&module, program), error) &&
                    check(&driver, driver.find(&driver.kernel, module, "multiply_add"), error) &&
                    best_rate(&driver, copy, 2.0 * COPY_BYTES, &limits->bandwidth, error) &&
                    best_rate(&driver, compute, OPERATIONS, &limits->rate, error);
    driver.destroy_context(context);
    return measured;
}
