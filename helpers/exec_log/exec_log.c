/* Preloaded into a build or a benchmark's warm-up, to name the programs that it runs, the files in
 * their arguments, the code that they open, and the data that a side's own programs open. A static
 * program never loads this, so its parent names it when it starts one.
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
#include <unistd.h>

#define NEXT(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

/* A data set's files would fill the log. */
#define MOST_DATA_FILES 10000

static char side[PATH_MAX]; /* with a final slash, if this program lies in it */

/* False if there is no file at `path` that `mode` allows. */
static bool note(const char *mark, const char *path, int mode)
{
    const char *prefix = getenv(EXEC_LOG_VARIABLE);
    char folder[PATH_MAX] = "", text[2 * PATH_MAX];
    if (!prefix || !path || access(path, mode) != 0 ||
        (*path != '/' && !getcwd(folder, sizeof folder)))
        return false;
    snprintf(text, sizeof text, "%s.%d", prefix, getpid());
    int log = open(text, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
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
    char program[PATH_MAX] = "";
    if (folder && readlink("/proc/self/exe", program, sizeof program - 1) > 0 &&
        strncmp(program, folder, strlen(folder)) == 0)
        snprintf(side, sizeof side, "%s", folder);
}

/* Tools read caches that builds write, which is harmless. A side's own program has no such cause to
 * read what a build left outside the side. */
static void note_opened(const char *path, bool reading)
{
    static atomic_int data_files;
    bool outside = *side && *path == '/' && strncmp(path, side, strlen(side)) != 0;
    if (exec_log_is_code(path) || (reading && outside && data_files++ < MOST_DATA_FILES))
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

int open(const char *file, int oflag, ...)
{
    va_list arguments;
    va_start(arguments, oflag);
    bool creates = oflag & O_CREAT || (oflag & O_TMPFILE) == O_TMPFILE;
    mode_t mode = creates ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    int descriptor = openat(AT_FDCWD, file, oflag, mode);
    if (descriptor >= 0)
        note_opened(file, (oflag & O_ACCMODE) == O_RDONLY);
    return descriptor;
}

FILE *fopen(const char *filename, const char *modes)
{
    FILE *stream = NEXT(fopen)(filename, modes);
    if (stream)
        note_opened(filename, *modes == 'r' && !strchr(modes, '+'));
    return stream;
}

/* The same functions, as programs that are built for large files name them. */
int open64(const char *file, int oflag, ...) __attribute__((alias("open")));
FILE *fopen64(const char *filename, const char *modes) __attribute__((alias("fopen")));
