/* If the sides shared $XDG_CACHE_HOME, a program that caches generated code there would make head
 * run base's code. So each side has its own. In it, symbolic links lead to shared folders for the
 * tools that are known to be safe: those that keep downloads, or compiled code under a hash of its
 * source. */
#pragma once

#include "util/error.h"
#include "util/facts.h"

/* The folder among a side's caches that is $NOISEGATE_CACHE. */
#define OWN_CACHE "own"

/* Makes them in the side dir `side`, the JITs' in its folder `jits`, and names them in `env`. */
bool side_caches_make(const char *side, const char *jits, Facts *env, GError **error);
