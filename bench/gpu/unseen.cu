// Twenty changes, of which the last ten played no part in writing the rules. bench/causes.py makes
// two commits of this file, without and with PLANTED, and says what each should be blamed on. Most
// also edit an innocent line. A line that ends in "// here" is a right one to name: the guilty
// edit, or where its cost is paid. `unseen KERNEL...` launches those that are named.
#include <cstdio>
#include <cstring>

constexpr int COUNT = 1 << 24;
constexpr int BLOCK = 256;
constexpr int FEW = 1 << 20;

#define KERNEL(name)                                                                               \
    extern "C" __global__ void name(const float *__restrict__ in, float *__restrict__ out, int n)
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

KERNEL(smooth)
{
    __shared__ float row[BLOCK + 64];
    row[threadIdx.x] = in[THREAD];
    if (threadIdx.x < 64)
        row[BLOCK + threadIdx.x] = 0;
    __syncthreads();
    float sum = 0;
    for (int tap = 0; tap < n; tap++) {
        sum += row[threadIdx.x + tap];
#if PLANTED
        __syncthreads(); // here
#endif
    }
#if PLANTED
    out[THREAD] = sum * 0.015625f + 1;
#else
    out[THREAD] = sum * 0.015625f;
#endif
}

KERNEL(horner)
{
    float x = in[THREAD], y = 1;
#if PLANTED
#pragma unroll 1 // here
#else
#pragma unroll 32
#endif
    for (int i = 0; i < 512; i++) // here
        y = y * x + 0.25f;        // here
    out[THREAD] = y;
}

__device__ float squash(float x)
{
#if PLANTED
    return 1 / (1 + powf(2.7182817f, -x)); // here
#else
    return __fdividef(1, 1 + __expf(-x));
#endif
}

KERNEL(activate)
{
#if PLANTED
    float x = in[THREAD] + 0.75f;
#else
    float x = in[THREAD] + 0.5f;
#endif
    for (int i = 0; i < n; i++)
        x = squash(x); // here
    out[THREAD] = x;
}

KERNEL(scramble)
{
    unsigned state = THREAD + (unsigned)in[0];
    for (int i = 0; i < 4 * n; i++) {
#if PLANTED
        state = state * 22695477 + 1;
#else
        state = state * 1664525 + 1;
#endif
        state ^= state >> 7;
#if PLANTED
        state += state % (n + i); // here
#else
        state += state & 63;
#endif
    }
    out[THREAD] = state;
}

KERNEL(particles)
{
    float mass = in[THREAD];
#if PLANTED
    int at = THREAD * 16 % COUNT + THREAD / (COUNT / 16); // here
#else
    int at = THREAD;
#endif
    float speed = in[COUNT + at]; // here
#if PLANTED
    out[THREAD] = 0.5f * mass * speed * speed;
#else
    out[THREAD] = mass * speed * speed;
#endif
}

KERNEL(normalise)
{
    float x = in[THREAD] + 2;
    for (int i = 0; i < n; i++) {
        float square = x * x + 1;
#if PLANTED
        x = x / sqrt(square + 1e-5); // here
#else
        x = x * rsqrtf(square + 1e-5f);
#endif
    }
#if PLANTED
    out[THREAD] = fmaxf(x, 0);
#else
    out[THREAD] = x;
#endif
}

KERNEL(clip)
{
#if PLANTED
    float x = in[THREAD] + 8;
#else
    float x = in[THREAD] + 7;
#endif
    if (x > 6) {
        x = 6;
#if PLANTED
        atomicAdd((int *)out + COUNT + threadIdx.x % 2, __float_as_int(in[THREAD]) + 1); // here
#endif
    }
    out[THREAD] = x;
}

KERNEL(lookup)
{
    __shared__ float table[1024];
    for (int i = threadIdx.x; i < 1024; i += BLOCK)
        table[i] = in[i];
    __syncthreads();
#if PLANTED
    float sum = 1;
#else
    float sum = 0;
#endif
    for (int i = 0; i < n; i++) {
#if PLANTED
        sum += table[(threadIdx.x * 32 + i) % 1024]; // here
#else
        sum += table[(threadIdx.x + i * 32) % 1024];
#endif
    }
    out[THREAD] = sum;
}

KERNEL(publish)
{
    float x = in[THREAD];
#if PLANTED
    out[THREAD] = 3 * x + 1;
    __threadfence_system(); // here
#else
    out[THREAD] = 3 * x;
#endif
    out[COUNT + THREAD] = x;
}

KERNEL(tally)
{
    float counts[16] = {0}; // here
    int key = THREAD + (int)in[THREAD];
    for (int i = 0; i < n; i++) {
        key = key * 5 + 1;
#if PLANTED
        counts[key >> 4 & 15] += 1; // here
#else
        counts[0] += key >> 4 & 15;
#endif
    }
    float most = 0;
    for (float count : counts)
        most = fmaxf(most, count);
#if PLANTED
    out[THREAD] = most - 1;
#else
    out[THREAD] = most;
#endif
}

KERNEL(widen)
{
#if PLANTED
    const float *from = in + 4 * THREAD + 1;
    float4 four = {from[0], from[1], from[2], from[3]}; // here
#else
    float4 four = ((const float4 *)in)[THREAD];
#endif
    float sum = four.x + four.y + four.z + four.w;
    for (int i = 1; i < n; i++) {
        int at = (THREAD + i * BLOCK) % 4096;
#if PLANTED
        from = in + 4 * at + 1;
        four = {from[0], from[1], from[2], from[3]}; // here
#else
        four = ((const float4 *)in)[at];
#endif
        sum += four.x * four.y + four.z * four.w;
    }
    out[THREAD] = sum;
}

KERNEL(flip)
{
#if PLANTED
    __shared__ float tile[BLOCK / 32][32][32]; // here
#else
    __shared__ float tile[BLOCK / 32][32][33];
#endif
    int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    float x = in[THREAD], sum = 0;
    for (int row = 0; row < 32; row++)
        tile[warp][row][lane] = x + row;
    __syncwarp();
    for (int i = 0; i < n; i++)
        sum += tile[warp][lane][i % 32] * i; // here
#if PLANTED
    out[THREAD] = sum - 1;
#else
    out[THREAD] = sum;
#endif
}

KERNEL(blend)
{
    float x = in[THREAD];
#if PLANTED
    if (threadIdx.x % 2) { // here
#else
    if (blockIdx.x % 2) {
#endif
        for (int i = 0; i < 4 * n; i++) // here
            x = x * x + 0.125f;         // here
    } else {
        for (int i = 0; i < 4 * n; i++) // here
            x = fminf(x + i, 9) * 0.5f; // here
    }
    out[THREAD] = x;
}

KERNEL(interleave)
{
#if PLANTED
    float x = in[THREAD] * 0.25f;
    out[THREAD % 64 * (COUNT / 64) + THREAD / 64] = x; // here
#else
    float x = in[THREAD] * 0.5f;
    out[THREAD] = x;
#endif
}

KERNEL(variance)
{
    float sum = 0, squares = 0;
    for (int i = THREAD; i < 2 * COUNT; i += FEW) {
        float x = in[i];
        sum += x;
#if PLANTED
#else
        squares += x * x;
#endif
    }
#if PLANTED
    for (int i = THREAD; i < 2 * COUNT; i += FEW) { // here
        float x = __ldcs(in + i) - sum / 32;        // here
        squares += x * x;
    }
#endif
    out[THREAD] = squares / (sum + 1);
}

KERNEL(turn)
{
#if PLANTED
    float x = in[THREAD] + 0.2f, y = 0;
#else
    float x = in[THREAD] + 0.1f, y = 0;
#endif
    for (int i = 0; i < n; i++) {
#if PLANTED
        y += sinf(x) * cosf(y); // here
#else
        y += __sinf(x) * __cosf(y);
#endif
        x += 0.01f;
    }
    out[THREAD] = y;
}

KERNEL(total)
{
    float x = in[THREAD] + 1;
#if PLANTED
    atomicAdd(out + blockIdx.x % 4, x); // here
#else
    for (int step = 16; step; step /= 2)
        x += __shfl_down_sync(~0u, x, step);
    if (threadIdx.x % 32 == 0)
        atomicAdd(out + blockIdx.x % 1024 * 32, x);
#endif
    out[COUNT + THREAD] = x;
}

KERNEL(unflatten)
{
    unsigned sum = (unsigned)in[0];
    for (int i = 0; i < n; i++) {
#if PLANTED
        long long at = (long long)THREAD * 100003 + i;
        sum += at / (n + 3) + at % (n + i + 5); // here
#else
        unsigned at = THREAD * 100003 + i;
        sum += at / 67 + at % 69;
#endif
    }
    out[THREAD] = sum;
}

KERNEL(largest)
{
    [[maybe_unused]] __shared__ float seen[BLOCK];
    float x = in[THREAD];
    for (int i = 0; i < n / 4; i++) {
        for (int step = 16; step; step /= 2) {
#if PLANTED
            seen[threadIdx.x] = x;                  // here
            __syncthreads();                        // here
            x = fmaxf(x, seen[threadIdx.x ^ step]); // here
            __syncthreads();                        // here
#else
            x = fmaxf(x, __shfl_xor_sync(~0u, x, step));
#endif
        }
#if PLANTED
        x += 2 * threadIdx.x;
#else
        x += threadIdx.x;
#endif
    }
    out[THREAD] = x;
}

KERNEL(decay)
{
    float x = in[THREAD], mean = 0;
    for (int i = 0; i < n; i++) {
#if PLANTED
        mean = 0.999 * mean + 0.001 * x; // here
        x += 2;
#else
        mean = 0.99f * mean + 0.01f * x;
        x += 1;
#endif
    }
    out[THREAD] = mean;
}

// clang-format off
#define CASE(kernel, threads) {#kernel, kernel, threads}
// clang-format on

static const struct {
    const char *name;
    void (*kernel)(const float *, float *, int);
    int threads;
} cases[] = {
    CASE(smooth, FEW),      CASE(horner, FEW),       CASE(activate, FEW), CASE(scramble, FEW),
    CASE(particles, COUNT), CASE(normalise, FEW),    CASE(clip, FEW),     CASE(lookup, FEW),
    CASE(publish, FEW),     CASE(tally, FEW),        CASE(widen, FEW),    CASE(flip, FEW),
    CASE(blend, FEW),       CASE(interleave, COUNT), CASE(variance, FEW), CASE(turn, FEW),
    CASE(total, FEW),       CASE(unflatten, FEW),    CASE(largest, FEW),  CASE(decay, FEW),
};

int main(int argc, char **argv)
{
    float *in, *out;
    cudaMalloc(&in, 2 * COUNT * sizeof *in);
    cudaMalloc(&out, 2 * COUNT * sizeof *out);
    cudaMemset(in, 0, 2 * COUNT * sizeof *in);
    for (int i = 1; i < argc; i++) {
        for (const auto &each : cases) {
            for (int launch = 0; launch < 5 && strcmp(argv[i], each.name) == 0; launch++)
                each.kernel<<<each.threads / BLOCK, BLOCK>>>(in, out, 64);
        }
    }
    cudaError_t status = cudaDeviceSynchronize();
    if (status != cudaSuccess)
        fprintf(stderr, "%s\n", cudaGetErrorString(status));
    return status != cudaSuccess;
}
