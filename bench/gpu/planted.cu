// Kernels that get slower in a known way when built with -DPLANTED=1. `planted CASE...` launches
// those that are named, and `planted` all of them. bench/causes.py says what each should be blamed
// on.
#include <cuda_fp16.h>
#include <mma.h>

#include <cstdio>
#include <cstring>

constexpr int COUNT = 1 << 26; // floats in each buffer: several times any L2
constexpr int BLOCK = 256;
constexpr int FEW = 1 << 20; // threads of a kernel that only computes
constexpr int SIDE = 8192;   // of the buffer as a square

#define KERNEL(name) __global__ void name(const float *__restrict__ in, float *__restrict__ out)

__device__ int thread()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

template <int ROUNDS> __device__ float iterate(float x, float a, float b)
{
#pragma unroll 16
    for (int i = 0; i < ROUNDS; i++)
        x = x * a + b;
    return x;
}

__global__ void __launch_bounds__(BLOCK, PLANTED ? 8 : 1) spills(const float *in, float *out)
{
    float x[48], sum = 0;
    for (int i = 0; i < 48; i++)
        x[i] = in[thread() + i * BLOCK];
#pragma unroll 1
    for (int round = 0; round < 32; round++)
        for (int i = 0; i < 48; i++)
            x[i] = x[i] * 0.5f + x[(i + 7) % 48];
    for (int i = 0; i < 48; i++)
        sum += x[i];
    out[thread()] = sum;
}

KERNEL(local_array)
{
    float x[32], sum = 0;
    int turn = PLANTED ? (int)in[0] + 1 : 1;
    for (int i = 0; i < 32; i++)
        x[i] = in[thread() + i * BLOCK];
#pragma unroll 1
    for (int round = 0; round < 16; round++)
        for (int i = 0; i < 32; i++)
            x[i] = x[i] * 0.5f + x[(i + turn) % 32];
    for (int i = 0; i < 32; i++)
        sum += x[i];
    out[thread()] = sum;
}

__device__ int across(int i)
{
    return PLANTED ? i % SIDE * SIDE + i / SIDE : i;
}

KERNEL(strided_loads)
{
    out[thread()] = 2 * in[across(thread())];
}

KERNEL(strided_stores)
{
    out[across(thread())] = 2 * in[thread()];
}

KERNEL(scalar_loads)
{
#if PLANTED
    out[thread()] = 2 * in[thread()];
#else
    float4 x = ((const float4 *)in)[thread()];
    ((float4 *)out)[thread()] = {2 * x.x, 2 * x.y, 2 * x.z, 2 * x.w};
#endif
}

// Without its alignment, the struct is loaded a member at a time.
struct alignas(PLANTED ? 2 : 16) Pack {
    short part[8];
};

KERNEL(unaligned_loads)
{
    Pack pack = ((const Pack *)in)[thread()];
    int sum = 0;
    for (short part : pack.part)
        sum += part;
    out[thread()] = sum;
}

KERNEL(bank_conflicts)
{
    __shared__ float tile[32][PLANTED ? 32 : 33];
    int x = threadIdx.x % 32, left = blockIdx.x % (SIDE / 32) * 32;
    int top = blockIdx.x / (SIDE / 32) * 32;
    for (int y = threadIdx.x / 32; y < 32; y += BLOCK / 32)
        tile[y][x] = in[(top + y) * SIDE + left + x];
    __syncthreads();
    for (int y = threadIdx.x / 32; y < 32; y += BLOCK / 32)
        out[(left + y) * SIDE + top + x] = tile[x][y];
}

KERNEL(divergence)
{
    float x = in[thread()];
    if ((PLANTED ? threadIdx.x : threadIdx.x / 32) % 2)
        x = iterate<1024>(x, 0.5f, 1);
    else
        x = iterate<1040>(x, x, 2);
    out[thread()] = x;
}

// Its launch asks for shared memory that it does not use.
KERNEL(occupancy)
{
    out[thread()] = in[thread()] + 1;
}

// A path that is never taken still decides how many registers each thread gets.
KERNEL(registers)
{
    float sum = in[thread()];
    if (PLANTED && sum < 0) {
        float x[120];
        for (int i = 0; i < 120; i++)
            x[i] = in[i];
#pragma unroll 1
        for (int round = 0; round < 32; round++)
            for (int i = 0; i < 120; i++)
                x[i] = x[i] * 0.5f + x[(i + 7) % 120];
        for (int i = 0; i < 120; i++)
            sum += x[i];
    }
    out[thread()] = sum;
}

KERNEL(fp64)
{
    float x = in[thread()];
#pragma unroll 16
    for (int i = 0; i < 512; i++)
        x = PLANTED ? x * 0.999 + 0.1 : x * 0.999f + 0.1f;
    out[thread()] = x;
}

// Each warp multiplies 16 by 512 by 16.
KERNEL(tensor_cores)
{
    const half *a = (const half *)in + thread() / 32 % 64 * 8192, *b = (const half *)in;
    float *c = out + thread() / 32 * 256;
#if PLANTED
    for (int at = threadIdx.x % 32; at < 256; at += 32) {
        float sum = 0;
        for (int k = 0; k < 512; k++)
            sum += (float)a[at / 16 * 512 + k] * (float)b[k * 16 + at % 16];
        c[at] = sum;
    }
#else
    using namespace nvcuda::wmma;
    fragment<matrix_a, 16, 16, 16, half, row_major> left;
    fragment<matrix_b, 16, 16, 16, half, row_major> right;
    fragment<accumulator, 16, 16, 16, float> sum;
    fill_fragment(sum, 0);
    for (int k = 0; k < 512; k += 16) {
        load_matrix_sync(left, a + k, 512);
        load_matrix_sync(right, b + k * 16, 16);
        mma_sync(sum, left, right, sum);
    }
    store_matrix_sync(c, sum, 16, mem_row_major);
#endif
}

// A variance, in one pass or in two.
KERNEL(second_pass)
{
    float sum = 0, squares = 0;
    for (int i = thread(); i < COUNT; i += FEW / 4) {
        sum += in[i];
        squares += PLANTED ? 0 : in[i] * in[i];
    }
    float mean = sum / (COUNT / (FEW / 4));
    for (int i = thread(); PLANTED && i < COUNT; i += FEW / 4)
        squares += (in[i] - mean) * (in[i] - mean);
    out[thread()] = PLANTED ? squares : squares - sum * mean;
}

KERNEL(unfused)
{
    out[thread()] = in[thread()] + 2;
}

KERNEL(atomics)
{
    float x = in[thread()] + 1;
    for (int lanes = 16; !PLANTED && lanes; lanes /= 2)
        x += __shfl_down_sync(~0u, x, lanes);
    if (PLANTED || threadIdx.x % 32 == 0)
        atomicAdd(out, x);
}

KERNEL(fewer_bins)
{
    atomicAdd(out + thread() % (PLANTED ? 32 : 65536), in[thread()] + 1);
}

KERNEL(shared_atomics)
{
    __shared__ float bins[BLOCK];
    bins[threadIdx.x] = 0;
    __syncthreads();
    for (int i = 0; i < 4; i++)
        atomicAdd(bins + (PLANTED ? threadIdx.x % 2 : threadIdx.x), in[thread() + i] + 1);
    __syncthreads();
    out[thread()] = bins[threadIdx.x];
}

KERNEL(more_rounds)
{
    out[thread()] = iterate < PLANTED ? 1280 : 1024 > (in[thread()], 0.5f, 1);
}

// The one FP64 operation is not what makes it slower.
KERNEL(stray_fp64)
{
    float x = iterate < PLANTED ? 2048 : 1024 > (in[thread()], 0.5f, 1);
    out[thread()] = PLANTED ? x * 0.1 : x * 0.1f;
}

KERNEL(larger_input)
{
    out[thread()] = in[thread()] + 3;
}

KERNEL(fewer_blocks)
{
    for (int i = thread(); i < COUNT / 16; i += gridDim.x * BLOCK)
        out[i] = iterate<64>(in[i], 0.5f, 1);
}

KERNEL(cache_misses)
{
    out[thread()] = in[thread() % (PLANTED ? COUNT : FEW)];
}

KERNEL(sleeps)
{
    __nanosleep(PLANTED ? 20000 : 2000);
    out[thread()] = in[thread()];
}

// As many operations, but each waits for the one before.
KERNEL(one_chain)
{
    float x[4] = {in[0], in[1], in[2], in[3]};
#pragma unroll 64
    for (int i = 0; i < 32768; i++)
        x[PLANTED ? 0 : i % 4] = x[PLANTED ? 0 : i % 4] * 0.5f + 1;
    out[thread()] = x[0] + x[1] + x[2] + x[3];
}

KERNEL(extra_kernel)
{
    ((float4 *)out)[thread()] = ((const float4 *)in)[thread()];
}

struct Case {
    const char *name;
    void (*kernel)(const float *, float *);
    int threads, shared, launches = 5;
};

#define CASE(kernel, ...)                                                                          \
    {                                                                                              \
#kernel, kernel, __VA_ARGS__                                                               \
    }

static const Case cases[] = {
    CASE(spills, FEW),
    CASE(local_array, FEW),
    CASE(strided_loads, COUNT),
    CASE(strided_stores, COUNT),
    CASE(scalar_loads, PLANTED ? COUNT : COUNT / 4),
    CASE(unaligned_loads, COUNT / 4),
    CASE(bank_conflicts, COUNT / 4),
    CASE(divergence, FEW),
    CASE(occupancy, COUNT, PLANTED ? 48 << 10 : 0),
    CASE(registers, COUNT),
    CASE(fp64, FEW),
    CASE(tensor_cores, FEW / 4),
    CASE(second_pass, FEW / 4),
    CASE(unfused, COUNT),
    {"unfused", extra_kernel, COUNT / 4, 0, PLANTED ? 5 : 0},
    CASE(atomics, FEW),
    CASE(fewer_bins, FEW),
    CASE(shared_atomics, FEW),
    CASE(more_rounds, FEW),
    CASE(stray_fp64, FEW),
    CASE(larger_input, PLANTED ? COUNT : COUNT / 2),
    CASE(fewer_blocks, PLANTED ? 32 * BLOCK : FEW),
    CASE(cache_misses, COUNT),
    CASE(sleeps, FEW),
    CASE(one_chain, 64 * BLOCK),
};

int main(int argc, char **argv)
{
    float *in, *out;
    cudaMalloc(&in, COUNT * sizeof *in);
    cudaMalloc(&out, COUNT * sizeof *out);
    cudaMemset(in, 0, COUNT * sizeof *in);
    for (const Case &each : cases) {
        bool wanted = argc == 1;
        for (int i = 1; i < argc; i++)
            wanted |= strcmp(argv[i], each.name) == 0;
        for (int i = 0; wanted && i < each.launches; i++)
            each.kernel<<<each.threads / BLOCK, BLOCK, each.shared>>>(in, out);
    }
    cudaError_t status = cudaDeviceSynchronize();
    if (status != cudaSuccess)
        fprintf(stderr, "%s\n", cudaGetErrorString(status));
    return status != cudaSuccess;
}
