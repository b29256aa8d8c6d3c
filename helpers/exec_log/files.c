/* The calls that read, write or look for a file. Most go straight to the kernel, since finding
 * libc's own function may allocate. */
#include "helpers/exec_log/notes.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Of each kind, in a warm-up: a data set's files would fill the log. */
#define MOST_DATA_FILES 50000

/* Gives `function` another of the names that programs call it by. */
#define ALSO(name, function) __typeof__(function) name __attribute__((alias(#function)))

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static void note_data(const char *mark, atomic_int *count, int folder, const char *name)
{
    int earlier = *watched()->side ? (*count)++ : 0;
    if (earlier < MOST_DATA_FILES)
        note(mark, folder, name);
    else if (earlier == MOST_DATA_FILES)
        note(EXEC_LOG_UNSEEN_MARK, AT_FDCWD, watched()->program);
}

static void note_written(int folder, const char *name)
{
    static atomic_int count;
    if (!starts_with(name, "/dev/") || starts_with(name, "/dev/shm/"))
        note_data(EXEC_LOG_OUTPUT_MARK, &count, folder, name);
}

/* A package's bytecode counts as code, because Python opens it in place of the source. */
static void note_read(int folder, const char *name)
{
    static atomic_int inputs, others;
    const char *side = watched()->side;
    if (*side && (exec_log_is_code(name) || strstr(name, "/__pycache__/__init__.")))
        note(EXEC_LOG_INPUT_MARK, folder, name);
    else if (*side && starts_with(watched()->program, side) && !starts_with(name, side) &&
             *name == '/')
        note_data(EXEC_LOG_INPUT_MARK, &inputs, folder, name);
    else
        note_data(EXEC_LOG_DATA_MARK, &others, folder, name);
}

/* Returns the call's `result`. */
static int note_sought(long result, int folder, const char *name)
{
    if (!*watched()->side && (result >= 0 || errno != EFAULT))
        note(EXEC_LOG_SOUGHT_MARK, folder, name);
    return (int)result;
}

static void note_opened(bool opened, bool to_write, int folder, const char *name)
{
    if (!opened)
        note_sought(-1, folder, name);
    else if (to_write)
        note_written(folder, name);
    else
        note_read(folder, name);
}

static int open_noted(int folder, const char *name, int flags, va_list arguments)
{
    bool nameless = (flags & O_TMPFILE) == O_TMPFILE;
    mode_t mode = flags & O_CREAT || nameless ? va_arg(arguments, mode_t) : 0;
    int file = (int)syscall(SYS_openat, folder, name, flags, mode);
    if (nameless || flags & O_PATH)
        return note_sought(file, folder, name);
    note_opened(file >= 0, flags & (O_WRONLY | O_RDWR | O_CREAT), folder, name);
    return file;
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

int creat(const char *file, mode_t mode)
{
    return open(file, O_WRONLY | O_CREAT | O_TRUNC, mode);
}

static FILE *note_stream(FILE *stream, const char *name, const char *modes)
{
    if (name)
        note_opened(stream, *modes != 'r' || strchr(modes, '+'), AT_FDCWD, name);
    return stream;
}

FILE *fopen(const char *filename, const char *modes)
{
    return note_stream(NEXT(fopen)(filename, modes), filename, modes);
}

FILE *freopen(const char *filename, const char *modes, FILE *stream)
{
    return note_stream(NEXT(freopen)(filename, modes, stream), filename, modes);
}

DIR *opendir(const char *name)
{
    DIR *folder = NEXT(opendir)(name);
    note_opened(folder, false, AT_FDCWD, name);
    return folder;
}

int scandir(const char *dir, struct dirent ***namelist, int (*selector)(const struct dirent *),
            int (*cmp)(const struct dirent **, const struct dirent **))
{
    int count = NEXT(scandir)(dir, namelist, selector, cmp);
    note_opened(count >= 0, false, AT_FDCWD, dir);
    return count;
}

/* Noted first, while a relative path still starts where it did. */
int chdir(const char *path)
{
    note_sought(0, AT_FDCWD, path);
    return (int)syscall(SYS_chdir, path);
}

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

/* The new name has the old one's content, which need never be opened by that name. */
int linkat(int fromfd, const char *from, int tofd, const char *to, int flags)
{
    int failed = (int)syscall(SYS_linkat, fromfd, from, tofd, to, flags);
    note_opened(!failed, false, fromfd, from);
    return note_renamed(failed, tofd, to);
}

int link(const char *from, const char *to)
{
    return linkat(AT_FDCWD, from, AT_FDCWD, to, 0);
}

int access(const char *name, int type)
{
    return note_sought(syscall(SYS_faccessat, AT_FDCWD, name, type), AT_FDCWD, name);
}

int faccessat(int fd, const char *file, int type, int flag)
{
    return note_sought(NEXT(faccessat)(fd, file, type, flag), fd, file);
}

int euidaccess(const char *name, int type)
{
    return faccessat(AT_FDCWD, name, type, AT_EACCESS);
}

ssize_t readlink(const char *path, char *buf, size_t len)
{
    return note_sought(syscall(SYS_readlinkat, AT_FDCWD, path, buf, len), AT_FDCWD, path);
}

/* These are declared here because <sys/stat.h> has only some of them, and which depends on glibc's
 * version. Programs that were built for one before 2.33 call those with an `x`. On 64-bit machines
 * `status` is the kernel's own struct. */
int stat(const char *name, void *status), lstat(const char *name, void *status);
int statx(int folder, const char *name, int flags, unsigned mask, void *status);
int __xstat(int version, const char *name, void *status);
int __lxstat(int version, const char *name, void *status);
int __fxstatat(int version, int folder, const char *name, void *status, int flags);

static int look(int folder, const char *name, void *status, int flags)
{
    return note_sought(syscall(SYS_newfstatat, folder, name, status, flags), folder, name);
}

int stat(const char *name, void *status)
{
    return look(AT_FDCWD, name, status, 0);
}

int lstat(const char *name, void *status)
{
    return look(AT_FDCWD, name, status, AT_SYMLINK_NOFOLLOW);
}

int statx(int folder, const char *name, int flags, unsigned mask, void *status)
{
    return note_sought(syscall(SYS_statx, folder, name, flags, mask, status), folder, name);
}

int __xstat(int version __attribute__((unused)), const char *name, void *status)
{
    return look(AT_FDCWD, name, status, 0);
}

int __lxstat(int version __attribute__((unused)), const char *name, void *status)
{
    return look(AT_FDCWD, name, status, AT_SYMLINK_NOFOLLOW);
}

int __fxstatat(int version __attribute__((unused)), int folder, const char *name, void *status,
               int flags)
{
    return look(folder, name, status, flags);
}

ALSO(fstatat, look);
ALSO(eaccess, euidaccess);

/* For large files. */
ALSO(open64, open);
ALSO(openat64, openat);
ALSO(creat64, creat);
ALSO(fopen64, fopen);
ALSO(freopen64, freopen);
ALSO(stat64, stat);
ALSO(lstat64, lstat);
ALSO(fstatat64, look);
ALSO(__xstat64, __xstat);
ALSO(__lxstat64, __lxstat);
ALSO(__fxstatat64, __fxstatat);
__typeof__(scandir64) scandir64 __attribute__((alias("scandir"))); /* whose type differs */

/* With _FORTIFY_SOURCE. */
ALSO(__open_2, open);
ALSO(__open64_2, open);
ALSO(__openat_2, openat);
ALSO(__openat64_2, openat);
