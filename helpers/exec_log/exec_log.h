/* The log of what a warm-up ran: a file $LD_DEBUG_OUTPUT.PID for each process. glibc's loader
 * writes a line there for each library, and exec_log.so adds one for each program and input. */
#pragma once

#define EXEC_LOG_LIBRARY "exec_log.so"
#define EXEC_LOG_VARIABLE "LD_DEBUG_OUTPUT"
#define EXEC_LOG_PROGRAM_MARK "running: "
#define EXEC_LOG_LIBRARY_MARK "calling init: "
#define EXEC_LOG_INPUT_MARK "reading: "
