/* The files that a command's processes used, as helpers/exec_log notes them. */
#pragma once

#include "runner/process/process.h"
#include "util/facts.h"

typedef enum {
    USE_PROGRAM, /* or a script that was started by its own name */
    USE_LIBRARY,
    USE_INPUT,  /* named in a process's arguments. In a warm-up, also code that it opened, and
                   data outside the side dir that one of the side's own programs opened */
    USE_DATA,   /* any other file or folder that was read */
    USE_SOUGHT, /* only in a build: a path that was asked about, or could not be opened */
    USE_OUTPUT, /* opened for writing, or the new name of a file */
    USE_UNSEEN, /* a program whose uses are missing here: it is static, is written in Go, has a
                   cleared environment, used the network, or opened too many files */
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

/* A list of Use. A path that does not exist now is listed only as USE_SOUGHT or USE_OUTPUT. In a
 * build, a use that several processes share may be listed only for the first. */
GPtrArray *exec_log_read(const char *folder, const Process *process, GError **error);
