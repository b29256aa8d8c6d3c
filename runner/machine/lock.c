#include "runner/machine/lock.h"

#include "runner/process/cancel.h"
#include "util/file.h"
#include "util/log.h"
#include "util/variable.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#define DEFAULT_PATH "/tmp/noisegate.lock"
#define RETRY_SECONDS 0.1

struct MachineLock {
    Descriptor file;
    bool held; /* by this process, and not by one that started it */
};

/* Opening is tried before creating: in /tmp, Linux refuses O_CREAT on another user's file. */
static int open_shared(const char *path)
{
    const int flags = O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    int file = open(path, flags);
    if (file >= 0 || errno != ENOENT)
        return file;
    mode_t mask = umask(0);
    file = open(path, flags | O_CREAT | O_EXCL, 0666);
    umask(mask);
    return file < 0 && errno == EEXIST ? open(path, flags) : file;
}

static char *read_holder(int file)
{
    char holder[512];
    ssize_t length = pread(file, holder, sizeof holder, 0);
    return g_strndup(holder, MAX(length, 0));
}

/* Writes into the lock file who holds it, for those who wait. */
static bool sign(MachineLock *lock, const char *purpose, GError **error)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *since = g_date_time_format(now, "%F %T UTC");
    g_autofree char *holder = g_strdup_printf("process %d of %.64s, %.300s, since %s", getpid(),
                                              g_get_user_name(), purpose, since);
    lock->held = true;
    g_autofree char *pid = g_strdup_printf("%d", getpid());
    g_setenv(LOCK_HOLDER_VARIABLE, pid, TRUE);
    return (ftruncate(lock->file, 0) == 0 && pwrite(lock->file, holder, strlen(holder), 0) > 0) ||
           fail_errno(error, "cannot write to the machine's lock");
}

/* Whether the holder is a gate whose build or benchmark started this process. */
static bool started_us(const char *holder)
{
    const char *pid = g_getenv(LOCK_HOLDER_VARIABLE);
    g_autofree char *start = g_strconcat("process ", pid, " ", NULL);
    return pid && g_str_has_prefix(holder, start);
}

static bool wait_for(MachineLock *lock, const char *path, const char *purpose, GError **error)
{
    g_autofree char *announced = NULL;
    while (flock(lock->file, LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK)
            return fail_errno(error, "cannot lock %s", path);
        g_autofree char *holder = read_holder(lock->file);
        if (started_us(holder))
            return true;
        if (g_strcmp0(holder, announced) != 0) {
            log_line("waiting for %s, held by %s", path, *holder ? holder : "another program");
            g_free(announced);
            announced = g_steal_pointer(&holder);
        }
        if (!cancel_sleep(RETRY_SECONDS, error))
            return false;
    }
    g_autofree char *last = read_holder(lock->file);
    if (lseek(lock->file, 0, SEEK_END) > 0 && !g_str_has_prefix(last, "process "))
        return fail(error, "%s is not a lock of noisegate's; have NOISEGATE_LOCK name another file",
                    path);
    return sign(lock, purpose, error);
}

MachineLock *lock_acquire(const char *purpose, GError **error)
{
    const char *path = variable_get("NOISEGATE_LOCK");
    path = path ? path : DEFAULT_PATH;
    g_autoptr(MachineLock) lock = g_new0(MachineLock, 1);
    lock->file = open_shared(path);
    if (lock->file < 0) {
        fail_errno(error, "cannot open the machine's lock (NOISEGATE_LOCK moves it) at %s", path);
        return NULL;
    }
    return wait_for(lock, path, purpose, error) ? g_steal_pointer(&lock) : NULL;
}

void lock_release(MachineLock *lock)
{
    if (lock->held)
        g_unsetenv(LOCK_HOLDER_VARIABLE);
    descriptor_close(&lock->file);
    g_free(lock);
}
