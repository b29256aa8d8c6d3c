/* The decisions that autotuners keep in a side's caches.
 *
 * A tuner times its candidates once, and may pick a slow one by bad luck. That pick is then in
 * every process of the side, so no number of pairs cancels it. Each decision is filed under a hash
 * of its kernel, so head can take over base's, and has to tune only the kernels that changed.
 * Compiled code is never shared. */
#pragma once

#include "runner/workspace/workspace.h"

/* Gives head each decision that base has. */
bool tuner_cache_share(const SideDir *base, const SideDir *head, GError **error);

/* The caches in which head has decisions of its own, by name. */
GStrv tuner_cache_find_own(const SideDir *base, const SideDir *head, GError **error);

/* Empties them, since compiled code may hold a decision too. */
bool tuner_cache_forget(const SideDir *head, char *const *caches, GError **error);
