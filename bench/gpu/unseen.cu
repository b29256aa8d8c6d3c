// Ten changes that played no part in writing the rules. bench/causes.py makes two commits of this
// file, without and with PLANTED, and says what each change should be blamed on. Most also edit an
// innocent line. A line that ends in "// here" is a right one to name: the guilty edit, or where
// its cost is paid. `unseen KERNEL...` launches those that are named.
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

// clang-format off
#define CASE(kernel, threads) {#kernel, kernel, threads}
// clang-format on

static const struct {
    const char *name;
    void (*kernel)(const float *, float *, int);
    int threads;
} cases[] = {
    CASE(smooth, FEW),      CASE(horner, FEW),    CASE(activate, FEW), CASE(scramble, FEW),
    CASE(particles, COUNT), CASE(normalise, FEW), CASE(clip, FEW),     CASE(lookup, FEW),
    CASE(publish, FEW),     CASE(tally, FEW),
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
