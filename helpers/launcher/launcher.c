/* Starts one program, times it, and cleans up after it.
 *
 * It is a program of its own for two reasons. A child's peak memory starts at its parent's, so the
 * parent has to be tiny. And as a subreaper it inherits every orphan, so it can end all that the
 * program started, daemons included, even when noisegate itself has been killed. */
#include "helpers/launcher/protocol.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define LAST_SHELL_FD 9

static int64_t now(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static int64_t nanoseconds(struct timeval time)
{
    return time.tv_sec * INT64_C(1000000000) + time.tv_usec * INT64_C(1000);
}

static pid_t parent_of(pid_t pid)
{
    char path[32], stat[256] = "";
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    int fd = open(path, O_RDONLY);
    if (fd < 0)
        return 0;
    ssize_t length = read(fd, stat, sizeof stat - 1);
    close(fd);
    const char *name_end = length > 0 ? strrchr(stat, ')') : NULL; /* "PID (NAME) S PARENT" */
    return name_end ? (pid_t)strtol(name_end + strlen(") S "), NULL, 10) : 0;
}

/* Signals the program's group, and each child that has left it. Returns how many children there
 * are that we may signal: one that sudo started is beyond us, and must not be waited for. */
static int signal_all(pid_t group, int signal)
{
    kill(-group, signal);
    int reached = 0;
    DIR *processes = opendir("/proc");
    for (struct dirent *entry; processes && (entry = readdir(processes));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0 && parent_of(pid) == getpid())
            reached += kill(pid, getpgid(pid) == group ? 0 : signal) == 0;
    }
    if (processes)
        closedir(processes);
    return reached;
}

/* The program must not inherit the descriptors that noisegate's own parent left open. */
static void close_inherited(void)
{
    DIR *descriptors = opendir("/proc/self/fd");
    if (!descriptors)
        return;
    for (struct dirent *entry; (entry = readdir(descriptors));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        if (fd > LAUNCH_REPORT_FD && fd != dirfd(descriptors))
            close(fd);
    }
    closedir(descriptors);
}

static pid_t start(char **command, const sigset_t *mask, volatile int32_t *exec_error)
{
    /* The loader writes its log to the first free descriptor, even after a script has given that
     * number to a file of its own. So those that scripts use are not left free. */
    int last_kept = getenv("LD_DEBUG") ? LAST_SHELL_FD : STDERR_FILENO;

    /* vfork copies no page tables, which would be charged to the program's time. The child makes
     * system calls only, and sets the one variable. */
    // NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork, clang-analyzer-unix.Vfork)
    pid_t pid = vfork();
    if (pid == 0) {
        setpgid(0, 0);
        for (int fd = STDERR_FILENO + 1; fd <= last_kept; fd++)
            dup2(STDIN_FILENO, fd);
        sigprocmask(SIG_SETMASK, mask, NULL);
        execvp(command[0], command + 1);
        *exec_error = errno;
        _exit(127);
    }
    // NOLINTEND(clang-analyzer-security.insecureAPI.vfork, clang-analyzer-unix.Vfork)
    return pid;
}

/* Reaps until no child is left. */
static void supervise(pid_t program, bool linger, const sigset_t *awaited, int64_t began,
                      LaunchReport *report)
{
    bool killing = false;
    for (;;) {
        int status;
        struct rusage usage;
        pid_t ended = wait4(-1, &status, WNOHANG, &usage);
        if (ended == program) {
            report->wall = now(CLOCK_MONOTONIC) - began;
            report->cpu = nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime);
            report->status = status;
            killing = killing || !linger;
        }
        if (ended == program || (ended > 0 && linger)) /* a service's workers may outlive it */
            report->memory = MAX(report->memory, usage.ru_maxrss * INT64_C(1024));
        if (ended > 0)
            continue;
        if (ended < 0 || (killing && signal_all(program, SIGKILL) == 0))
            return;

        int signal = sigwaitinfo(awaited, NULL);
        killing = killing || signal == LAUNCH_KILL_SIGNAL;
        if (signal == SIGTERM) {
            linger = true; /* all of them get the time to flush what they hold */
            signal_all(program, SIGTERM);
        }
    }
}

int main(int argc, char **argv)
{
    if (argc < 5 || fcntl(LAUNCH_REPORT_FD, F_SETFD, FD_CLOEXEC) != 0) {
        fputs("This program is part of noisegate, which starts it.\n", stderr);
        return 2;
    }
    sigset_t awaited, none;
    sigemptyset(&none);
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    sigaddset(&awaited, SIGTERM);
    sigaddset(&awaited, SIGPIPE);
    sigaddset(&awaited, LAUNCH_KILL_SIGNAL);
    sigprocmask(SIG_SETMASK, &awaited, NULL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, LAUNCH_KILL_SIGNAL);

    /* If noisegate died before that call, no signal comes, but the report's pipe is broken. */
    if (poll(&(struct pollfd){.fd = LAUNCH_REPORT_FD}, 1, 0) > 0)
        return 2;

    close_inherited();
    bool entered = chdir(argv[2]) == 0;
    LaunchReport report = {.started = now(CLOCK_REALTIME), .status = SIGKILL};
    int64_t began = now(CLOCK_MONOTONIC);
    pid_t program = entered ? start(argv + 3, &none, &report.exec_error) : -1;
    if (program < 0)
        report.exec_error = errno;
    bool told = write(LAUNCH_REPORT_FD, "", 1) == 1;
    if (program >= 0)
        supervise(program, strcmp(argv[1], LAUNCH_SERVICE) == 0, &awaited, began, &report);
    return told && write(LAUNCH_REPORT_FD, &report, sizeof report) == sizeof report ? 0 : 2;
}
