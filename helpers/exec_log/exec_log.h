/* The log of what a command ran: a file $LD_DEBUG_OUTPUT.PID for each process, with a line for each
 * file that it used. Where LD_DEBUG is set, glibc's loader writes the lines for libraries. It is
 * not set for builds, because the loader keeps its log open on a descriptor in which `make` expects
 * its job server. */
#pragma once

#include <stdbool.h>
#include <string.h>

#define EXEC_LOG_LIBRARY "exec_log.so"
#define EXEC_LOG_VARIABLE "LD_DEBUG_OUTPUT"

/* Set in a warm-up, to the side dir with a final slash. Not set in a build. */
#define EXEC_LOG_SIDE_VARIABLE "NOISEGATE_SIDE_FOLDER"

/* Ends the name of the one file among the logs that is no log. See notes.c. */
#define EXEC_LOG_TABLE_ENDING ".noted"

/* runner/process/exec_log.h says what these mean. A program is named twice: by the process that
 * starts it, and by itself if it loads this library. */
#define EXEC_LOG_START_MARK "starting: "
#define EXEC_LOG_PROGRAM_MARK "running: "
#define EXEC_LOG_LIBRARY_MARK "calling init: "
#define EXEC_LOG_INPUT_MARK "given: "
#define EXEC_LOG_DATA_MARK "reading: "
#define EXEC_LOG_SOUGHT_MARK "looking for: "
#define EXEC_LOG_OUTPUT_MARK "writing: "
#define EXEC_LOG_UNSEEN_MARK "unseen: "
#define EXEC_LOG_CRASH_MARK "saw a crash: "

/* What an interpreter, a compiler or a GPU's runtime reads, as opposed to data. */
static inline bool exec_log_is_code(const char *path)
{
    static const char *const endings[] = {".py",     ".js",    ".mjs", ".cjs",  ".jar",   ".class",
                                          ".rb",     ".pl",    ".pm",  ".sh",   ".lua",   ".wasm",
                                          ".h",      ".hh",    ".hpp", ".cuh",  ".ptx",   ".cubin",
                                          ".fatbin", ".hsaco", ".spv", ".plan", ".engine"};
    const char *ending = strrchr(path, '.');
    for (size_t i = 0; ending && i < sizeof endings / sizeof *endings; i++) {
        if (strcmp(ending, endings[i]) == 0)
            return true;
    }
    return false;
}
