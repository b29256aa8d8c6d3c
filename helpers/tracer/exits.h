/* Having the last word in a process, however it ends, short of SIGKILL, a crash or exec.
 *
 * Python's multiprocessing workers end with _exit, and its pools and most servers by a signal.
 * Neither runs exit handlers. */
#pragma once

/* Starts a thread that calls `tick` every `period` seconds, and `finish` once, as the process
 * ends. The process ends as it would have, and without `finish` if that takes many seconds. */
void exits_watch(void (*tick)(void), double period, void (*finish)(void));
