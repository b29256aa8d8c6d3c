/* Puts back any of the user's files that a program writes to through a link.
 *
 * A process of ours holds a read lease on each file, so the kernel makes whoever opens one for
 * writing wait until we have copied it. Nothing is copied otherwise. Being a process, it can hold
 * more files open than a benchmark may, and it outlives a noisegate that is killed.
 *
 * The writer may be the user, so what was written is kept too. */
#pragma once

#include "util/error.h"

typedef struct Keeper Keeper;

/* It forks, so no other thread may be in GLib. A file that grants no lease is not kept. */
Keeper *keeper_start(char *const *paths, GError **error);

/* Restores the content and modification time of each file that was written. */
void keeper_finish(Keeper *keeper);

/* Where the written versions go, each below its original's whole path. */
char *keeper_folder(void);
