/* A program that caches generated code under $XDG_CACHE_HOME would have head run what base put
 * there. So each side has such a folder of its own. Only the folders of tools that are known to
 * keep downloads, or compiled code under a hash of its source, lead from there to shared ones. */
#pragma once

#include "util/error.h"

/* Makes a side's cache folder at `folder`. */
bool home_cache_make(const char *folder, GError **error);

/* The same for $PYTHONPYCACHEPREFIX, where Python files bytecode under its source's path. `folder`
 * leads to all of the user's, at the absolute path `users`, except for the sources below `side`,
 * whose paths both sides have. */
bool home_cache_make_bytecode(const char *folder, const char *users, const char *side,
                              GError **error);
