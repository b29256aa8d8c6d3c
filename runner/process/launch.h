/* Our end of the launcher: see helpers/launcher/protocol.h. */
#pragma once

#include "helpers/launcher/protocol.h"
#include "runner/process/process.h"
#include "util/file.h"

typedef struct {
    pid_t pid;
    Descriptor report; /* becomes readable when all is over */
    bool in_shell;
} Launch;

/* Starts the process with its streams on `out` and `err`, and nothing on its standard input. */
bool launch_start(Launch *launch, const Process *process, const char *mode, int out, int err,
                  GError **error);

/* Whether it has ended, or does within that many seconds. */
bool launch_wait(const Launch *launch, double seconds);

/* Sends SIGTERM to whatever is left. */
void launch_dismiss(const Launch *launch);

/* Kills whatever is left after `grace` seconds, and takes the report. */
bool launch_finish(Launch *launch, double grace, LaunchReport *report);
