/* Preloaded into a benchmark's warm-up, to name the programs and scripts that it runs. A static
 * program never loads this, so its parent names it when it starts one.
 *
 * These calls may come between vfork and exec: nothing here allocates, fails or prints. */
#include "helpers/exec_log/exec_log.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#define NEXT(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

/* False if there is no such program. */
static bool note_path(const char *path)
{
    const char *prefix = getenv(EXEC_LOG_VARIABLE);
    char folder[PATH_MAX] = "", text[2 * PATH_MAX];
    if (!prefix || !path || access(path, X_OK) != 0 ||
        (*path != '/' && !getcwd(folder, sizeof folder)))
        return false;
    snprintf(text, sizeof text, "%s.%d", prefix, getpid());
    int log = open(text, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    int length = snprintf(text, sizeof text, EXEC_LOG_PROGRAM_MARK "%s/%s\n", folder, path);
    bool noted = length < (int)sizeof text && write(log, text, length) == length;
    close(log);
    return noted;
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

__attribute__((constructor)) static void note_self(void)
{
    note_path((const char *)getauxval(AT_EXECFN));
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
