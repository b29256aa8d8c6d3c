// The same kernels under the harness, one at a time and with a cold cache.
#include "kernels.cuh"

#include <noisegate.h>

static float *x, *y;

static void launch_iterate(cudaStream_t stream, void *)
{
    iterate<<<COUNT / BLOCK, BLOCK, 0, stream>>>(x, ROUNDS);
}

static void launch_saxpy(cudaStream_t stream, void *)
{
    saxpy<<<COUNT / BLOCK, BLOCK, 0, stream>>>(y, x, 0.5f);
}

static int reached_fixed_point(void *)
{
    float first;
    return cudaMemcpy(&first, x, sizeof first, cudaMemcpyDeviceToHost) == cudaSuccess && first == 2;
}

int main()
{
    cudaMalloc(&x, COUNT * sizeof *x);
    cudaMalloc(&y, COUNT * sizeof *y);
    cudaMemset(x, 0, COUNT * sizeof *x);
    cudaMemset(y, 0, COUNT * sizeof *y);

    NoisegateCase cases[] = {noisegate_case("iterate", launch_iterate, nullptr),
                             noisegate_case("saxpy", launch_saxpy, nullptr)};
    cases[0].flops = 2.0 * COUNT * ROUNDS;
    cases[0].check = reached_fixed_point;
    cases[1].bytes = 3.0 * COUNT * sizeof(float);
    cases[1].graph = 1;
    cases[1].iterations = 200;
    return noisegate_run(cases, 2);
}
