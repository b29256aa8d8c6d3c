/* A change must not be able to loosen the gate that judges it. A looser setting takes effect once
 * it has been merged, and is base's too. */
#pragma once

#include "config/config.h"

/* Wherever base's config is the stricter, makes head's as strict, and takes over the benchmarks
 * that it dropped. Returns the keys that were affected, such as "`threshold` of decode". */
GStrv config_tighten(Config *head, Config *base);
