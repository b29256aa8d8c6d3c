/* The log of what a command ran: a file $LD_DEBUG_OUTPUT.PID for each process, with a line for each
 * program, library and input. Under LD_DEBUG, glibc's loader writes the libraries' lines. Builds do
 * without that, since its open log takes the descriptors in which `make` looks for a job server. */
#pragma once

#define EXEC_LOG_LIBRARY "exec_log.so"
#define EXEC_LOG_VARIABLE "LD_DEBUG_OUTPUT"
#define EXEC_LOG_PROGRAM_MARK "running: "
#define EXEC_LOG_LIBRARY_MARK "calling init: "
#define EXEC_LOG_INPUT_MARK "reading: "
