#pragma once

constexpr int COUNT = 1 << 20;
constexpr int BLOCK = 256;
constexpr int ROUNDS = 3200;

// Bound by arithmetic.
__global__ void iterate(float *data, int rounds)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float x = data[i];
    for (int round = 0; round < rounds; round++)
        x = x * 0.5f + 1.0f;
    data[i] = x;
}

// Bound by memory.
__global__ void saxpy(float *y, const float *x, float a)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] += a * x[i];
}
