/* SASS, the machine code of NVIDIA's GPUs, as nvdisasm lists it. */
#pragma once

#include "gate/model/evidence.h"

/* One kernel's instructions from a listing of any number, a line each. What shifts whenever code is
 * added is left out: addresses, padding, and the numbers of registers and labels. NULL if the
 * listing lacks the kernel. */
char *sass_normalise(const char *listing, const char *symbol);

/* Counts such lines by class, as traits of one side. */
void sass_count(const char *instructions, Side side, GPtrArray *traits);

/* The share of an SM's warps that fit into its registers, on an architecture such as 90 for sm_90.
 * `block` is the number of threads in a block, or 0 if that is not known. */
double sass_occupancy(guint architecture, guint registers, guint block);
