/* The files that a command's processes used, as helpers/exec_log notes them. */
#pragma once

#include "runner/process/process.h"
#include "util/facts.h"

typedef enum {
    USE_PROGRAM, /* or a script that was started by its own name */
    USE_LIBRARY,
    USE_INPUT,  /* named in a process's arguments, or code that it opened */
    USE_OUTPUT, /* opened for writing, made or renamed to; listed even if it is gone */
    USE_CRASH,  /* only in a warm-up: the program whose child crashed */
} UseKind;

typedef struct {
    UseKind kind;
    guint process; /* the uses of one process are next to each other, and have one number */
    char *path;    /* absolute, with its links as they were named */
    char *real;    /* with the links followed */
} Use;

/* What to add to `env` for a log in `folder`, which has to exist. */
Facts *exec_log_variables(char *const *env, const char *folder);

/* A list of Use, without the files that are gone by now. With `distinct`, a use that several
 * processes share is listed only for the first. */
GPtrArray *exec_log_read(const char *folder, const Process *process, bool distinct, GError **error);
