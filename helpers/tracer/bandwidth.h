/* After any process has freed much GPU memory, the driver takes a tenth of the bandwidth for some
 * tenths of a second. No lock keeps that out of a case, but our flushes of L2 slow down with it. */
#pragma once

#include <stdint.h>

/* Times some flushes, and remembers the best time so far. */
uint64_t bandwidth_sound(void);

/* Waits until they are about as fast as that. */
void bandwidth_await(void);
