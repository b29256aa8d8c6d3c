// An ordinary CUDA program, which knows nothing of noisegate.
#include "kernels.cuh"

#include <cstdio>

int main()
{
    float *x, *y;
    cudaMalloc(&x, COUNT * sizeof *x);
    cudaMalloc(&y, COUNT * sizeof *y);
    cudaMemset(x, 0, COUNT * sizeof *x);
    cudaMemset(y, 0, COUNT * sizeof *y);
    for (int step = 0; step < 400; step++) {
        iterate<<<COUNT / BLOCK, BLOCK>>>(x, ROUNDS);
        saxpy<<<COUNT / BLOCK, BLOCK>>>(y, x, 0.5f);
    }

    float last;
    cudaError_t status = cudaMemcpy(&last, y + COUNT - 1, sizeof last, cudaMemcpyDeviceToHost);
    if (status != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(status));
        return 1;
    }
    printf("%g\n", last);
}
