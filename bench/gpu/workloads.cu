// Small programs with known behaviour, for bench/gpu.py: `workloads NAME [ARGUMENT]`.
#include <cuda.h>
#include <cupti_activity.h>
#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <thread>

using Clock = std::chrono::steady_clock;

namespace
{

constexpr int COUNT = 1 << 16;

__device__ void grind(float *data, int rounds)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float x = data[i];
    for (int round = 0; round < rounds; round++)
        x = x * 0.999f + 0.001f;
    data[i] = x;
}

__global__ void empty()
{
}
__global__ void scale(float *data, int rounds)
{
    grind(data, rounds);
}
__global__ void shift(float *data, int rounds)
{
    grind(data, rounds);
}
__global__ void offset(float *data, int rounds)
{
    grind(data, rounds);
}
__global__ void scale_shift(float *data, int rounds)
{
    grind(data, rounds);
}
__global__ void mark(float *data, int rounds)
{
    grind(data, rounds);
}
__global__ void reduce(float *data, int rounds)
{
    grind(data, rounds);
}

// An array indexed at run time has to live in local memory.
__global__ void spill(float *data, int rounds)
{
    float local[64];
    for (int i = 0; i < 64; i++)
        local[(i * rounds) % 64] = data[i];
    data[threadIdx.x] = local[rounds % 64];
}

// Each load waits for the one before, so the time is that of the cache that serves them.
__global__ void chase(float *data)
{
    int at = 0;
    for (int i = 0; i < 64; i++)
        at += 1024 + int(__ldcg(data + at) * 0.5f);
    data[0] = at < 0;
}

float *allocate()
{
    float *data;
    cudaMalloc(&data, 4 * COUNT * sizeof *data);
    cudaMemset(data, 0, 4 * COUNT * sizeof *data);
    return data;
}

void launch(void (*kernel)(float *, int), float *data, int rounds, int block = 256,
            cudaStream_t stream = nullptr)
{
    kernel<<<COUNT / block, block, 0, stream>>>(data, rounds);
}

double microseconds_since(Clock::time_point start)
{
    return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
}

void step(float *data, const std::string &change)
{
    int rounds = change == "slower" ? 42000 : 40000;
    if (change == "fused")
        launch(scale_shift, data, 60000);
    else
        launch(scale, data, change == "absorbed" ? 60000 : rounds,
               change == "reshaped" ? 128 : 256);
    for (auto start = Clock::now(); change == "stalled" && microseconds_since(start) < 900;) {
    }
    if (change != "fused" && change != "absorbed")
        launch(change == "renamed" ? offset : shift, data, 30000);
    for (int i = 0; i < (change == "doubled" ? 2 : 1); i++)
        launch(reduce, data, 100000);
    launch(mark, data, change == "small" ? 400 : 100);
}

void steps(const std::string &change)
{
    float *data = allocate();
    step(data, change);
    cudaDeviceSynchronize();
    for (int i = 0; i < 12; i++) {
        nvtxRangePushA("step");
        step(data, change);
        nvtxRangePop();
    }
}

// Prints the host's microseconds for each launch, and the peak memory in kilobytes.
void launches(int count, bool in_range)
{
    empty<<<1, 1>>>();
    cudaDeviceSynchronize();
    if (in_range)
        nvtxRangePushA("launches");
    auto start = Clock::now();
    for (int i = 1; i < count; i++)
        empty<<<1, 1>>>();
    double each = microseconds_since(start) / (count - 1);
    cudaDeviceSynchronize();
    rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%.4f %ld\n", each, usage.ru_maxrss);
}

void launch_by_driver(float *data, int rounds)
{
    CUfunction function;
    void *arguments[] = {&data, &rounds};
    cudaGetFuncBySymbol(&function, (const void *)shift);
    cuLaunchKernel(function, COUNT / 256, 1, 1, 256, 1, 1, 0, nullptr, arguments, nullptr);
}

void launch_by_graph(float *data, cudaStream_t stream)
{
    cudaGraph_t graph;
    cudaGraphExec_t replay;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    launch(offset, data, 2000, 256, stream);
    launch(offset, data, 2000, 256, stream);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&replay, graph);
    for (int i = 0; i < 3; i++)
        cudaGraphLaunch(replay, stream);
}

template <typename Body> void in_range(const char *name, Body body)
{
    nvtxRangePushA(name);
    body();
    nvtxRangePop();
    cudaDeviceSynchronize();
}

// Every way to put work on the GPU, each in a range of its own.
void everything()
{
    static float host[COUNT];
    nvtxRangeId_t all = nvtxRangeStartA("all");
    if (fork() == 0) {
        in_range("child", [] { launch(mark, allocate(), 2000); });
        _exit(0);
    }
    wait(nullptr);
    float *data = allocate();
    cudaStream_t streams[2];
    for (auto &stream : streams)
        cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    in_range("runtime", [&] { spill<<<1, 32>>>(data, 3); });
    in_range("driver", [&] { launch_by_driver(data, 2000); });
    in_range("graph", [&] { launch_by_graph(data, streams[0]); });
    in_range("thread", [&] { std::thread([&] { launch(reduce, data, 2000); }).join(); });
    in_range("copies", [&] {
        cudaMemcpy(data, host, sizeof host, cudaMemcpyHostToDevice);
        cudaMemcpy(host, data, sizeof host, cudaMemcpyDeviceToHost);
    });
    in_range("streams", [&] {
        for (int i = 0; i < 2; i++)
            scale<<<1, 32, 0, streams[i]>>>(data + i * COUNT, 1000000);
    });
    nvtxRangeEnd(all);
}

void latency()
{
    float *data = allocate();
    for (int i = 0; i < 20; i++)
        in_range("twice", [&] { chase<<<1, 1>>>(data), chase<<<1, 1>>>(data); });
}

void ending(const std::string &how)
{
    float *data = allocate();
    for (int i = 0; i < 10; i++)
        launch(scale, data, how == "unsynchronised" ? 4000000 : 2000);
    if (how == "unsynchronised")
        exit(0);
    cudaDeviceSynchronize();
    if (how == "reset")
        cudaDeviceReset();
    if (how == "idle-kill")
        usleep(300000);
    if (how == "_exit")
        _exit(0);
    if (how == "term" || how == "kill" || how == "idle-kill")
        raise(how == "term" ? SIGTERM : SIGKILL);
    if (how == "exec")
        execlp("true", "true", nullptr);
    exit(0);
}

// Takes CUPTI's buffers halfway through, as a timer built on CUPTI does.
void rival(bool finalize)
{
    float *data = allocate();
    launch(scale, data, 2000);
    cudaDeviceSynchronize();
    usleep(200000);
    void *cupti = dlopen(("libcupti.so." + std::to_string(CUDA_VERSION / 1000)).c_str(), RTLD_NOW);
    auto take =
        (decltype(&cuptiActivityRegisterCallbacks))dlsym(cupti, "cuptiActivityRegisterCallbacks");
    take([](uint8_t **buffer, size_t *size,
            size_t *most) { *buffer = (uint8_t *)calloc(*size = 1 << 20, 1), *most = 0; },
         [](CUcontext, uint32_t, uint8_t *buffer, size_t, size_t) { free(buffer); });
    launch(shift, data, 2000);
    cudaDeviceSynchronize();
    if (finalize)
        ((int (*)())dlsym(cupti, "cuptiFinalize"))();
}

// Each way of allocating takes its own power of two in MiB, so a peak shows which were counted.
// All of it is released and taken again, which must not add to the peak. Pinned memory is the
// host's.
void memory()
{
    constexpr size_t MIB = 1 << 20;
    for (int round = 0; round < 2; round++) {
        void *plain, *managed, *pooled, *pinned;
        cudaArray_t array;
        cudaChannelFormatDesc bytes = cudaCreateChannelDesc<char>();
        cudaMalloc(&plain, 16 * MIB);
        cudaMallocManaged(&managed, 32 * MIB);
        cudaMallocAsync(&pooled, 64 * MIB, 0);
        cudaMallocArray(&array, &bytes, 16384, 8192);
        cudaMallocHost(&pinned, 512 * MIB);

        CUmemAllocationProp where = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                     .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
        CUmemGenericAllocationHandle physical;
        CUdeviceptr mapped;
        cuMemCreate(&physical, 256 * MIB, &where, 0);
        cuMemAddressReserve(&mapped, 1024 * MIB, 0, 0, 0);
        cuMemMap(mapped, 256 * MIB, 0, physical, 0);
        launch(scale, (float *)plain, 1000);
        cudaDeviceSynchronize();

        cuMemUnmap(mapped, 256 * MIB);
        cuMemRelease(physical);
        cudaFreeHost(pinned);
        cudaFreeArray(array);
        cudaFreeAsync(pooled, 0);
        cudaFree(managed);
        cudaFree(plain);
    }
}

// Loads, writes its id to `folder`/ready, then does a step whenever `folder`/request appears.
void serve(const std::string &folder)
{
    float *data = allocate();
    launch(offset, data, 1000000);
    cudaDeviceSynchronize();
    std::ofstream(folder + "/ready") << getpid();
    for (std::string request = folder + "/request";; usleep(1000)) {
        if (access(request.c_str(), F_OK) == 0) {
            step(data, "");
            cudaDeviceSynchronize();
            unlink(request.c_str());
        }
    }
}

} // namespace

int main(int argc, char **argv)
{
    std::string name = argc > 1 ? argv[1] : "", argument = argc > 2 ? argv[2] : "";
    if (name == "steps")
        steps(argument);
    else if (name == "launches" || name == "launches-in-range")
        launches(std::stoi(argument), name != "launches");
    else if (name == "everything")
        everything();
    else if (name == "memory")
        memory();
    else if (name == "latency")
        latency();
    else if (name == "ending")
        ending(argument);
    else if (name == "rival")
        rival(argument == "finalize");
    else if (name == "serve")
        serve(argument);
    else if (name != "nothing")
        return 2;
    return cudaDeviceSynchronize() != cudaSuccess;
}
