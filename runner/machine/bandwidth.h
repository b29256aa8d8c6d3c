/* The peak throughput of this machine's CPUs. It gives the least time in which any code could do
 * some work, so each figure is the best of several tries. Each takes under a second. */
#pragma once

#include <glib.h>

/* Bytes read and written per second, on memory far larger than the caches. */
double host_bandwidth(guint threads);

/* Single-precision operations per second, with the widest vectors. A multiply-add is two. */
double host_rate(guint threads);
