/* The programs that a process runs and is, with their arguments and libraries, and the ways in
 * which work leaves the log's sight. */
#include "helpers/exec_log/notes.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <paths.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static int note_library(struct dl_phdr_info *library, size_t size, void *data)
{
    (void)size, (void)data;
    note(EXEC_LOG_LIBRARY_MARK, AT_FDCWD, library->dlpi_name);
    return 0;
}

/* At the start and again at the end, for those that were loaded in between. In a warm-up, the
 * loader names them itself. */
__attribute__((destructor)) static void note_libraries(void)
{
    if (!*watched()->side)
        dl_iterate_phdr(note_library, NULL);
}

/* glibc gives a constructor the arguments of main. musl, which may load this too, gives none. Go
 * opens files without libc. */
__attribute__((constructor)) static void note_self(int argc, char **argv)
{
    note(EXEC_LOG_PROGRAM_MARK, AT_FDCWD, (const char *)getauxval(AT_EXECFN));
    note(EXEC_LOG_PROGRAM_MARK, AT_FDCWD, watched()->program); /* a script's interpreter */
    if (dlsym(RTLD_DEFAULT, "_cgo_topofstack"))
        note(EXEC_LOG_UNSEEN_MARK, AT_FDCWD, watched()->program);
    dlerror(); /* or the program's first call would get our error */
    note_libraries();
    for (int i = 1; dlsym(RTLD_DEFAULT, "gnu_get_libc_version") && i < argc; i++) {
        const char *option = *argv[i] == '-' ? strchr(argv[i], '=') : NULL;
        const char *name = option ? option + 1 : argv[i];
        if (allows(name, R_OK))
            note(EXEC_LOG_INPUT_MARK, AT_FDCWD, name);
    }
}

static bool has_variable(char *const env[], const char *start, const char *part)
{
    for (; env && *env; env++) {
        if (strncmp(*env, start, strlen(start)) == 0)
            return strstr(*env, part);
    }
    return false;
}

/* False if there is no such program. */
static bool note_start(const char *path, char *const env[])
{
    if (!allows(path, X_OK))
        return false;
    note(EXEC_LOG_START_MARK, AT_FDCWD, path);
    if (!has_variable(env, "LD_PRELOAD=", EXEC_LOG_LIBRARY) ||
        !has_variable(env, EXEC_LOG_VARIABLE "=", watched()->log))
        note(EXEC_LOG_UNSEEN_MARK, AT_FDCWD, path);
    return true;
}

static void note_searched(const char *name, char *const env[])
{
    if (strchr(name, '/')) {
        note_start(name, env);
        return;
    }
    char path[PATH_MAX];
    const char *search = getenv("PATH");
    for (const char *rest = search ? search : "/bin:/usr/bin"; *rest; rest += *rest == ':') {
        int length = strcspn(rest, ":");
        snprintf(path, sizeof path, "%.*s/%s", length, rest, name);
        if (note_start(path, env))
            return;
        rest += length;
    }
}

/* Every way to start a program needs a stand-in, since libc's own calls do not come here. */
int execve(const char *path, char *const argv[], char *const envp[])
{
    note_start(path, envp);
    return NEXT(execve)(path, argv, envp);
}

int execv(const char *path, char *const argv[])
{
    note_start(path, environ);
    return NEXT(execv)(path, argv);
}

int execvp(const char *file, char *const argv[])
{
    note_searched(file, environ);
    return NEXT(execvp)(file, argv);
}

int execvpe(const char *file, char *const argv[], char *const envp[])
{
    note_searched(file, envp);
    return NEXT(execvpe)(file, argv, envp);
}

/* The program need not have a name. */
int fexecve(int fd, char *const argv[], char *const envp[])
{
    note(EXEC_LOG_UNSEEN_MARK, AT_FDCWD, watched()->program);
    return NEXT(fexecve)(fd, argv, envp);
}

/* The arguments end at a NULL, after which an environment may follow. */
static int exec_listed(__typeof__(execve) *exec, const char *name, const char *first, va_list rest,
                       bool has_env)
{
    va_list counted;
    va_copy(counted, rest);
    size_t count = 1;
    for (const char *argument = first; argument; argument = va_arg(counted, char *))
        count++;
    va_end(counted);
    char **argv = alloca(count * sizeof *argv);
    for (size_t i = 0; i < count; i++)
        argv[i] = i ? va_arg(rest, char *) : (char *)first;
    return exec(name, argv, has_env ? va_arg(rest, char **) : environ);
}

#define DEFINE_LISTED(function, name, exec, has_env)                                               \
    int function(const char *name, const char *arg, ...)                                           \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, arg);                                                                       \
        int failed = exec_listed(exec, name, arg, rest, has_env);                                  \
        va_end(rest);                                                                              \
        return failed;                                                                             \
    }

DEFINE_LISTED(execl, path, execve, false)
DEFINE_LISTED(execle, path, execve, true)
DEFINE_LISTED(execlp, file, execvpe, false)

int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *file_actions,
                const posix_spawnattr_t *attrp, char *const argv[], char *const envp[])
{
    note_start(path, envp);
    return NEXT(posix_spawn)(pid, path, file_actions, attrp, argv, envp);
}

int posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *file_actions,
                 const posix_spawnattr_t *attrp, char *const argv[], char *const envp[])
{
    note_searched(file, envp);
    return NEXT(posix_spawnp)(pid, file, file_actions, attrp, argv, envp);
}

int connect(int fd, __CONST_SOCKADDR_ARG addr, socklen_t len)
{
    int failed = NEXT(connect)(fd, addr, len);
    int family = !failed || errno == EINPROGRESS ? addr.__sockaddr__->sa_family : AF_UNSPEC;
    if (family == AF_INET || family == AF_INET6)
        note(EXEC_LOG_UNSEEN_MARK, AT_FDCWD, watched()->program);
    return failed;
}

/* Returns the child's `status`. */
static int note_end(int status)
{
    int signal = *watched()->side && WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (signal == SIGSEGV || signal == SIGABRT || signal == SIGBUS || signal == SIGILL ||
        signal == SIGFPE)
        note(EXEC_LOG_CRASH_MARK, AT_FDCWD, watched()->program);
    return status;
}

int system(const char *command)
{
    note_start(_PATH_BSHELL, environ);
    return note_end(NEXT(system)(command));
}

FILE *popen(const char *command, const char *modes)
{
    note_start(_PATH_BSHELL, environ);
    return NEXT(popen)(command, modes);
}

int pclose(FILE *stream)
{
    return note_end(NEXT(pclose)(stream));
}

static pid_t wait_noted(pid_t pid, int *status, int options, struct rusage *usage)
{
    int unwanted;
    status = status ? status : &unwanted;
    pid_t ended = wait4(pid, status, options, usage);
    if (ended > 0)
        note_end(*status);
    return ended;
}

pid_t waitpid(pid_t pid, int *stat_loc, int options)
{
    return wait_noted(pid, stat_loc, options, NULL);
}

pid_t wait3(int *stat_loc, int options, struct rusage *usage)
{
    return wait_noted(-1, stat_loc, options, usage);
}

pid_t wait(int *stat_loc)
{
    return wait_noted(-1, stat_loc, 0, NULL);
}
