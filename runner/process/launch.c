#include "runner/process/launch.h"

#include "runner/process/environment.h"
#include "runner/process/shell.h"
#include "util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *helpers_folder(void)
{
    static char *folder;
    if (g_once_init_enter(&folder)) {
        g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
        g_once_init_leave(&folder, g_canonicalize_filename("../../lib/noisegate", self));
    }
    return folder;
}

char *process_helper_path(const char *name)
{
    return g_build_filename(helpers_folder(), name, NULL);
}

bool process_is_helper(const char *real_path)
{
    return path_below(helpers_folder(), real_path);
}

/* The program is looked up here, so that the search of PATH is not timed. */
static GStrv launcher_arguments(const Process *process, const char *mode, char *const *env,
                                bool *in_shell)
{
    g_auto(GStrv) words =
        process->argv ? g_strdupv((GStrv)process->argv) : shell_split(process->command, env);
    g_autofree char *program = words ? shell_find_program(words[0], process->directory, env) : NULL;
    /* A name that is not on PATH may be a built-in. If not, the shell reports it. */
    *in_shell = !words || (!process->argv && !program);
    if (*in_shell) {
        g_strfreev(words);
        words = shell_wrap(process->command);
    }
    g_autofree char *launcher = process_helper_path("launcher");
    const char *first = process->wrapper ? process->wrapper[0] : program ? program : words[0];
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    g_strv_builder_add_many(arguments, launcher, mode,
                            process->directory ? process->directory : ".", first, NULL);
    if (process->wrapper)
        g_strv_builder_addv(arguments, (const char **)process->wrapper);
    g_strv_builder_addv(arguments, (const char **)words);
    return g_strv_builder_end(arguments);
}

/* In a session of its own, the launcher survives a signal to our group, to do its cleaning up. */
static int spawn(pid_t *pid, GStrv arguments, char *const *env, const int descriptors[3])
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    for (int i = 0; i < 3; i++)
        posix_spawn_file_actions_adddup2(&actions, descriptors[i], STDOUT_FILENO + i);

    sigset_t all, held;
    sigfillset(&all);
    sigemptyset(&held); /* until the launcher is ready for them */
    sigaddset(&held, SIGTERM);
    sigaddset(&held, LAUNCH_KILL_SIGNAL);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &held);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);

    int failure = posix_spawn(pid, arguments[0], &actions, &attributes, arguments, env);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

bool launch_start(Launch *launch, const Process *process, const char *mode, int out, int err,
                  GError **error)
{
    if (process->directory && !g_file_test(process->directory, G_FILE_TEST_IS_DIR))
        return fail(error, "an earlier command removed or renamed its own folder, %s",
                    process->directory);
    g_auto(GStrv) inherited = process->env ? NULL : environment_inherited();
    char *const *env = process->env ? process->env : inherited;
    g_auto(GStrv) arguments = launcher_arguments(process, mode, env, &launch->in_shell);

    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail_errno(error, "cannot make a pipe");
    g_auto(Descriptor) theirs = ends[1];
    launch->report = ends[0];
    int failure = spawn(&launch->pid, arguments, env, (int[]){out, err, theirs});
    descriptor_close(&theirs);
    char begun;
    if (failure == 0) /* if the launcher is gone instead, its report will be missing too */
        return TEMP_FAILURE_RETRY(read(launch->report, &begun, 1)) >= 0 ||
               fail_errno(error, "cannot hear from %s", arguments[0]);
    descriptor_close(&launch->report);
    return fail(error, "cannot start %s: %s", arguments[0], g_strerror(failure));
}

bool launch_wait(const Launch *launch, double seconds)
{
    return descriptors_wait(&(struct pollfd){launch->report, POLLIN}, 1, seconds);
}

void launch_dismiss(const Launch *launch)
{
    if (!launch_wait(launch, 0))
        kill(launch->pid, SIGTERM);
}

bool launch_finish(Launch *launch, double grace, LaunchReport *report)
{
    if (!launch_wait(launch, grace))
        kill(launch->pid, LAUNCH_KILL_SIGNAL);
    bool reported = read(launch->report, report, sizeof *report) == sizeof *report;
    waitpid(launch->pid, NULL, 0);
    descriptor_close(&launch->report);
    return reported;
}
