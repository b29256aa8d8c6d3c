/* How much GPU memory programs take, whether or not they are traced. */
#pragma once

#include <glib.h>

/* The bytes that each GPU has free now, as doubles. Without a driver there are none. */
GArray *gpu_space_now(void);

/* The largest share of that which any GPU has lost since. */
double gpu_space_taken(const GArray *before);
