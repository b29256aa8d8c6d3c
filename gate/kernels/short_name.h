/* Kernels' names as people say them. */
#pragma once

#include <glib.h>

/* From each of a list of names, which it borrows, to a short one. Two may get the same.
 *
 * PyTorch's "at::native::vectorized_elementwise_kernel<4, at::native::CUDAFunctor_add<float>, …>"
 * becomes "add<float>". Any other kernel loses its namespaces and, if it is still long, its middle.
 * But long names that start alike, as instances of a template do, keep the words that differ. */
GHashTable *kernel_short_names(const GPtrArray *names);
