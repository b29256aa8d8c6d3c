/* Preloaded into a build or a benchmark's warm-up, to name the programs that it runs, the files in
 * their arguments, the code that they open, and the data that a side's own programs open. A static
 * program never loads this, so its parent names it when it starts one. The files that
 * are written are noted too, and in a warm-up, the children that crash.
 *
 * These calls may come between vfork and exec: nothing here allocates, fails or prints. */
#include "helpers/exec_log/exec_log.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define NEXT(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

/* A data set's files would fill the log. */
#define MOST_DATA_FILES 10000

static char program[PATH_MAX];
static char side[PATH_MAX]; /* with a final slash, if this program lies in it */
static bool warm_up;

static int open_unseen(int folder, const char *path, int flags, mode_t mode)
{
    return (int)syscall(SYS_openat, folder, path, flags | O_LARGEFILE, mode);
}

/* False if there is no file at `path` that `mode` allows. */
static bool note(const char *mark, const char *path, int mode)
{
    const char *prefix = getenv(EXEC_LOG_VARIABLE);
    char folder[PATH_MAX] = "", text[2 * PATH_MAX];
    if (!prefix || !path || access(path, mode) != 0 ||
        (*path != '/' && !getcwd(folder, sizeof folder)))
        return false;
    snprintf(text, sizeof text, "%s.%d", prefix, getpid());
    int log = open_unseen(AT_FDCWD, text, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    int length = snprintf(text, sizeof text, "%s%s%s%s\n", mark, folder, *folder ? "/" : "", path);
    bool noted = length < (int)sizeof text && write(log, text, length) == length;
    close(log);
    return noted;
}

static bool note_path(const char *path)
{
    return note(EXEC_LOG_PROGRAM_MARK, path, X_OK);
}

static void note_searched(const char *name)
{
    if (strchr(name, '/')) {
        note_path(name);
        return;
    }
    char path[PATH_MAX];
    for (const char *rest = getenv("PATH"); rest && *rest; rest += *rest == ':') {
        int length = strcspn(rest, ":");
        snprintf(path, sizeof path, "%.*s/%s", length, rest, name);
        if (note_path(path))
            return;
        rest += length;
    }
}

static int note_library(struct dl_phdr_info *library, size_t size, void *data)
{
    (void)size, (void)data;
    note(EXEC_LOG_LIBRARY_MARK, library->dlpi_name, R_OK);
    return 0;
}

static void find_side(void)
{
    const char *folder = getenv(EXEC_LOG_SIDE_VARIABLE);
    warm_up = folder;
    if (folder && readlink("/proc/self/exe", program, sizeof program - 1) > 0 &&
        strncmp(program, folder, strlen(folder)) == 0)
        snprintf(side, sizeof side, "%s", folder);
}

static void note_written(int folder, const char *name)
{
    static atomic_int files;
    char link[32], path[PATH_MAX];
    if (strncmp(name, "/dev/", strlen("/dev/")) == 0 || files++ >= MOST_DATA_FILES)
        return;
    if (folder != AT_FDCWD && *name != '/') {
        snprintf(link, sizeof link, "/proc/self/fd/%d", folder);
        ssize_t length = readlink(link, path, sizeof path - 1);
        if (length < 0)
            return;
        snprintf(path + length, sizeof path - length, "/%s", name);
        name = path;
    }
    note(EXEC_LOG_OUTPUT_MARK, name, F_OK);
}

/* Code is always noted. Data is noted only for a side's own programs, since tools read caches that
 * builds write. A package's bytecode counts as code, because Python opens it in place of the
 * source. */
static void note_read(const char *path)
{
    static atomic_int files;
    bool outside = *side && *path == '/' && strncmp(path, side, strlen(side)) != 0;
    if (exec_log_is_code(path) || (warm_up && strstr(path, "/__pycache__/__init__.")) ||
        (outside && files++ < MOST_DATA_FILES))
        note(EXEC_LOG_INPUT_MARK, path, R_OK);
}

/* glibc gives a constructor the arguments of main. musl, which may load this too, gives none. */
__attribute__((constructor)) static void note_self(int argc, char **argv)
{
    find_side();
    note_path((const char *)getauxval(AT_EXECFN));
    if (!dlsym(RTLD_DEFAULT, "gnu_get_libc_version"))
        return;
    if (!getenv("LD_DEBUG"))
        dl_iterate_phdr(note_library, NULL);
    for (int i = 1; i < argc; i++) {
        const char *option = *argv[i] == '-' ? strchr(argv[i], '=') : NULL;
        note(EXEC_LOG_INPUT_MARK, option ? option + 1 : argv[i], R_OK);
    }
}

int execve(const char *path, char *const argv[], char *const envp[])
{
    note_path(path);
    return NEXT(execve)(path, argv, envp);
}

int execv(const char *path, char *const argv[])
{
    note_path(path);
    return NEXT(execv)(path, argv);
}

int execvp(const char *file, char *const argv[])
{
    note_searched(file);
    return NEXT(execvp)(file, argv);
}

int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *file_actions,
                const posix_spawnattr_t *attrp, char *const argv[], char *const envp[])
{
    note_path(path);
    return NEXT(posix_spawn)(pid, path, file_actions, attrp, argv, envp);
}

int posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *file_actions,
                 const posix_spawnattr_t *attrp, char *const argv[], char *const envp[])
{
    note_searched(file);
    return NEXT(posix_spawnp)(pid, file, file_actions, attrp, argv, envp);
}

static int open_noted(int folder, const char *path, int flags, va_list arguments)
{
    bool creates = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
    int descriptor = open_unseen(folder, path, flags, creates ? va_arg(arguments, mode_t) : 0);
    if (descriptor >= 0 && (flags & O_ACCMODE) != O_RDONLY && (flags & O_TMPFILE) != O_TMPFILE)
        note_written(folder, path);
    else if (descriptor >= 0 && (folder == AT_FDCWD || *path == '/'))
        note_read(path);
    return descriptor;
}

int open(const char *file, int oflag, ...)
{
    va_list arguments;
    va_start(arguments, oflag);
    int descriptor = open_noted(AT_FDCWD, file, oflag, arguments);
    va_end(arguments);
    return descriptor;
}

int openat(int fd, const char *file, int oflag, ...)
{
    va_list arguments;
    va_start(arguments, oflag);
    int descriptor = open_noted(fd, file, oflag, arguments);
    va_end(arguments);
    return descriptor;
}

FILE *fopen(const char *filename, const char *modes)
{
    FILE *stream = NEXT(fopen)(filename, modes);
    if (stream && *modes == 'r' && !strchr(modes, '+'))
        note_read(filename);
    else if (stream)
        note_written(AT_FDCWD, filename);
    return stream;
}

/* The same functions, as programs that are built for large files name them. */
int open64(const char *file, int oflag, ...) __attribute__((alias("open")));
int openat64(int fd, const char *file, int oflag, ...) __attribute__((alias("openat")));
FILE *fopen64(const char *filename, const char *modes) __attribute__((alias("fopen")));

static int note_renamed(int failed, int folder, const char *name)
{
    if (!failed)
        note_written(folder, name);
    return failed;
}

int rename(const char *old, const char *new)
{
    return note_renamed(NEXT(rename)(old, new), AT_FDCWD, new);
}

int renameat(int oldfd, const char *old, int newfd, const char *new)
{
    return note_renamed(NEXT(renameat)(oldfd, old, newfd, new), newfd, new);
}

int renameat2(int oldfd, const char *old, int newfd, const char *new, unsigned flags)
{
    return note_renamed((int)syscall(SYS_renameat2, oldfd, old, newfd, new, flags), newfd, new);
}

static pid_t wait_noted(pid_t pid, int *status, int options, struct rusage *usage)
{
    int unwanted;
    status = status ? status : &unwanted;
    pid_t ended = wait4(pid, status, options, usage);
    int signal = warm_up && ended > 0 && WIFSIGNALED(*status) ? WTERMSIG(*status) : 0;
    if (signal == SIGSEGV || signal == SIGABRT || signal == SIGBUS || signal == SIGILL ||
        signal == SIGFPE)
        note(EXEC_LOG_CRASH_MARK, program, F_OK);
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
