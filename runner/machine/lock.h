/* One gate at a time on a machine, whoever runs it, so that a build never overlaps a timing. The
 * kernel releases the lock when its holder dies, so it is never stale. */
#pragma once

#include "util/error.h"

/* Set for the holder's children, to its process id. */
#define LOCK_HOLDER_VARIABLE "NOISEGATE_LOCK_HOLDER"

typedef struct MachineLock MachineLock;

/* Waits for the lock, saying for whom. `purpose` is what the next gate to wait is told. A gate
 * that a gate started shares its parent's lock. */
MachineLock *lock_acquire(const char *purpose, GError **error);
void lock_release(MachineLock *lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MachineLock, lock_release)
