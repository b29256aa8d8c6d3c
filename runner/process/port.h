#pragma once

#include "util/error.h"

/* A TCP port that is free, and differs from those that were taken lately. It has five digits, and
 * lies below the ports that the kernel gives to clients. 0 on failure. */
guint port_take(GError **error);
