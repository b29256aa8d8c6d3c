/* Kernels' names as people say them. */
#pragma once

/* "add<float>" for PyTorch's "at::native::vectorized_elementwise_kernel<4,
 * at::native::CUDAFunctor_add<float>, …>". Any other kernel loses its namespaces and, if it is
 * still long, its middle. Two kernels may get the same name. */
char *kernel_short_name(const char *name);
