#include "runner/workspace/keeper.h"

#include "runner/workspace/workspace.h"
#include "util/file.h"
#include "util/list.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define SPARE_DESCRIPTORS 16

struct Keeper {
    pid_t pid;
    Descriptor line; /* it says that it is ready, and is told to finish by the end of this */
};

typedef struct {
    const char *path;
    struct stat status;
    Descriptor leased, saved; /* at most one is open */
} Ward;

char *keeper_folder(void)
{
    g_autofree char *cache = workspace_cache_root(NULL);
    return g_build_filename(cache, "overwritten", NULL);
}

static void drop(Descriptor *file)
{
    close(*file);
    *file = -1;
}

static bool copy_all(Descriptor to, Descriptor from)
{
    ssize_t count = 1;
    for (off_t offset = 0; count > 0;)
        count = sendfile(to, from, &offset, 1024 * MEBIBYTE);
    return count == 0;
}

static bool is_unwritten(const Ward *ward, Descriptor file)
{
    struct stat now;
    return fstat(file, &now) == 0 && now.st_size == ward->status.st_size &&
           now.st_mtim.tv_sec == ward->status.st_mtim.tv_sec &&
           now.st_mtim.tv_nsec == ward->status.st_mtim.tv_nsec;
}

static Ward lease(const char *path, int most_open)
{
    Ward ward = {path, .leased = open(path, O_RDONLY), .saved = -1};
    if (ward.leased >= most_open || fstat(ward.leased, &ward.status) != 0 ||
        fcntl(ward.leased, F_SETLEASE, F_RDLCK) != 0)
        drop(&ward.leased);
    return ward;
}

/* The kernel lets the writer go on after a time, and a copy that took longer is spoilt. */
static void save(Ward *ward)
{
    g_autofree char *cache = workspace_cache_root(NULL);
    ward->saved = open(cache, O_TMPFILE | O_RDWR, 0600);
    if (!copy_all(ward->saved, ward->leased) || !is_unwritten(ward, ward->leased))
        drop(&ward->saved);
    drop(&ward->leased);
}

static void set_aside(const char *path, Descriptor file)
{
    g_autofree char *root = keeper_folder();
    g_autofree char *copy = g_build_filename(root, path, NULL);
    g_autofree char *folder = g_path_get_dirname(copy);
    g_auto(Descriptor) to = folder_make(folder, NULL) ? creat(copy, 0600) : -1;
    copy_all(to, file);
}

static void restore(const Ward *ward)
{
    g_auto(Descriptor) file = open(ward->path, O_RDWR);
    struct stat now;
    if (fstat(file, &now) != 0 || now.st_ino != ward->status.st_ino || is_unwritten(ward, file))
        return;
    set_aside(ward->path, file);
    if (ftruncate(file, ward->status.st_size) == 0 && copy_all(file, ward->saved))
        futimens(file, (struct timespec[]){ward->status.st_atim, ward->status.st_mtim});
}

static int raise_file_limit(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    return (int)MIN(limit.rlim_max, G_MAXINT);
}

static void keep(char *const *paths, Descriptor line)
{
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_SETMASK, &signals, NULL);
    struct pollfd events[] = {{line, POLLIN}, {signalfd(-1, &signals, 0), POLLIN}};

    int most_open = raise_file_limit() - SPARE_DESCRIPTORS;
    guint count = g_strv_length((GStrv)paths);
    g_autofree Ward *wards = g_new(Ward, count);
    for (guint i = 0; i < count; i++)
        wards[i] = lease(paths[i], most_open);
    shutdown(line, SHUT_WR);

    struct signalfd_siginfo signal;
    while (poll(events, 2, -1) > 0 && !events[0].revents &&
           read(events[1].fd, &signal, sizeof signal) > 0) {
        for (guint i = 0; i < count; i++) {
            if (fcntl(wards[i].leased, F_GETLEASE) == F_UNLCK)
                save(&wards[i]);
        }
    }
    for (guint i = 0; i < count; i++) {
        if (wards[i].saved >= 0)
            restore(&wards[i]);
    }
}

Keeper *keeper_start(char *const *paths, GError **error)
{
    int ends[2];
    pid_t pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
    if (pid < 0)
        return fail_errno(error, "cannot start a process"), NULL;
    close(ends[pid != 0]);
    if (pid == 0) {
        setsid(); /* or a kill of our group would take it too */
        keep(paths, ends[1]);
        _exit(0);
    }
    recv(ends[0], &(char){0}, 1, 0);
    return g_memdup2(&(Keeper){pid, ends[0]}, sizeof(Keeper));
}

void keeper_finish(Keeper *keeper)
{
    close(keeper->line);
    waitpid(keeper->pid, NULL, 0);
    g_free(keeper);
}
