/* The files that a warm-up's processes ran, loaded or were given. */
#pragma once

#include "runner/measure/probe.h"

typedef enum {
    USE_PROGRAM, /* or a script that was started by its own name */
    USE_LIBRARY,
    USE_INPUT, /* named in a process's arguments, or code that an interpreter opened */
} UseKind;

typedef struct {
    UseKind kind;
    guint process; /* the uses of one process are next to each other, and have one number */
    char *path;    /* absolute, with its links as they were named */
    char *real;    /* with the links followed */
} Use;

/* Sets the variables that make the execution keep a log. They would slow a timed one down. */
bool used_files_watch(Execution *execution, GError **error);

/* A list of Use, without the files that are gone by now. */
GPtrArray *used_files_read(const Execution *execution, GError **error);
