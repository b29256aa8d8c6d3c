/* If the sides shared $XDG_CACHE_HOME, a program that caches generated code there would make head
 * run base's code. So each side has its own. In it, symbolic links lead to shared folders for the
 * tools that are known to be safe: those that keep downloads, or compiled code under a hash of its
 * source. */
#pragma once

#include "util/error.h"

/* Makes a side's cache folder at `folder`. */
bool home_cache_make(const char *folder, GError **error);

/* FlashInfer keeps the cubins that it downloads among the code that it compiles. This shares them
 * below `folder`, a side's $FLASHINFER_WORKSPACE_BASE. */
bool home_cache_share_cubins(const char *folder, GError **error);

/* As home_cache_make, for $PYTHONPYCACHEPREFIX, below which Python stores bytecode under its
 * source's path. `folder` gets links to everything in the user's prefix, the absolute path `users`,
 * except to the bytecode for sources below `side`. Those have the same paths on both sides, and
 * must stay apart. */
bool home_cache_make_bytecode(const char *folder, const char *users, const char *side,
                              GError **error);
