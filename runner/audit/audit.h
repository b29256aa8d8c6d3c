/* The log of what a warm-up ran: a file $LD_DEBUG_OUTPUT.PID for each process. glibc's loader
 * writes a line there for each library, and audit.so adds one for each program. */
#pragma once

#define AUDIT_LIBRARY "audit.so"
#define AUDIT_LOG_VARIABLE "LD_DEBUG_OUTPUT"
#define AUDIT_PROGRAM_MARK "running: "
#define AUDIT_LIBRARY_MARK "calling init: "
