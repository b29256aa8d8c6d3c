/* The kernels in a cubin, which is an ELF file of code for one architecture of NVIDIA's. */
#pragma once

#include "runner/artifacts/content.h"

typedef struct {
    const char *symbol; /* interned */
    guint index;        /* of the symbol, by which nvdisasm is asked for it */
    guint architecture; /* 90 for sm_90 */
    guint registers;
    guint stack; /* bytes of local memory for each thread */
    guint64 size;
    Digest code; /* its own, and that of any function that it may call */
} CubinKernel;

/* An array of CubinKernel. It is empty if the file is damaged. */
GArray *cubin_kernels(Extent cubin);
