/* A large build opens the same few thousand headers millions of times. So its processes share a
 * table with the hash of each line that one of them has written, and write no line twice. In a
 * warm-up it matters which process used a file, and there is no table. */
#include "helpers/exec_log/notes.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SLOTS (1 << 17)
#define MOST_PROBES 32

static _Atomic uint64_t *table;

static int open_unnoted(const char *path, int flags)
{
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CREAT | O_CLOEXEC, 0666);
}

static bool read_link(const char *link, char target[PATH_MAX])
{
    long length = syscall(SYS_readlinkat, AT_FDCWD, link, target, PATH_MAX - 1);
    target[length > 0 ? length : 0] = '\0';
    return length > 0;
}

/* Its blocks are allocated first, or else a full disk would end the build with SIGBUS. */
static void map_table(const char *log)
{
    char path[PATH_MAX + sizeof EXEC_LOG_TABLE_ENDING];
    snprintf(path, sizeof path, "%s" EXEC_LOG_TABLE_ENDING, log);
    int file = open_unnoted(path, O_RDWR);
    size_t size = SLOTS * sizeof *table;
    void *memory = fallocate(file, 0, 0, (off_t)size) == 0
                       ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                       : MAP_FAILED;
    table = memory == MAP_FAILED ? NULL : memory;
    close(file);
}

/* Filled on first use, since other libraries' constructors run before ours. */
const Watched *watched(void)
{
    static Watched self;
    const char *log = *self.log ? NULL : getenv(EXEC_LOG_VARIABLE);
    if (!log)
        return &self;
    int saved = errno;
    const char *side = getenv(EXEC_LOG_SIDE_VARIABLE);
    snprintf(self.log, sizeof self.log, "%s", log);
    snprintf(self.side, sizeof self.side, "%s", side ? side : "");
    read_link("/proc/self/exe", self.program);
    if (!side)
        map_table(log);
    errno = saved;
    return &self;
}

static bool is_repeat(const char *line)
{
    uint64_t hash = 0xcbf29ce484222325; /* FNV-1a */
    for (const char *c = line; *c; c++)
        hash = (hash ^ (unsigned char)*c) * 0x100000001b3;
    for (uint64_t probe = 0; table && probe < MOST_PROBES; probe++) {
        uint64_t held = 0;
        if (atomic_compare_exchange_strong(&table[(hash + probe) % SLOTS], &held, hash))
            return false;
        if (held == hash)
            return true;
    }
    return false;
}

static bool name_folder(int folder, char path[PATH_MAX])
{
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", folder);
    return folder == AT_FDCWD ? getcwd(path, PATH_MAX) != NULL : read_link(link, path);
}

static bool append(const char *mark, int folder, const char *name)
{
    char path[PATH_MAX + 16] = "", line[2 * PATH_MAX];
    if (*name != '/' && !name_folder(folder, path))
        return false;
    int length = snprintf(line, sizeof line, "%s%s%s%s\n", mark, path, *path ? "/" : "", name);
    if (length >= (int)sizeof line || is_repeat(line))
        return false;
    snprintf(path, sizeof path, "%s.%d", watched()->log, getpid());
    int log = open_unnoted(path, O_WRONLY | O_APPEND);
    bool written = write(log, line, length) == length;
    close(log);
    return written;
}

void note(const char *mark, int folder, const char *name)
{
    int saved = errno;
    if (*watched()->log && name && *name)
        append(mark, folder, name);
    errno = saved;
}

bool allows(const char *path, int mode)
{
    int saved = errno;
    bool allowed = syscall(SYS_faccessat, AT_FDCWD, path, mode) == 0;
    errno = saved;
    return allowed;
}
