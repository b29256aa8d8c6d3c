/* The library that is preloaded into a build or a benchmark's warm-up stands in for libc's calls on
 * files (files.c) and programs (programs.c), and notes each in the log.
 *
 * Those calls may come between vfork and exec, or from inside malloc. So nothing here allocates,
 * fails, prints or changes errno. */
#pragma once

#include "helpers/exec_log/exec_log.h"

#include <dlfcn.h>
#include <limits.h>

#define NEXT(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

#pragma GCC visibility push(hidden)

/* As the process was started: it may since have cleared its environment. */
typedef struct {
    char log[PATH_MAX];  /* empty if none is kept */
    char side[PATH_MAX]; /* empty in a build */
    char program[PATH_MAX];
} Watched;

const Watched *watched(void);

/* A relative `name` starts at `folder`, as for openat. */
void note(const char *mark, int folder, const char *name);

/* Whether there is a file at `path` that `mode` allows, as for access. */
bool allows(const char *path, int mode);

#pragma GCC visibility pop
