#include "runner/process/family.h"

#include "util/file.h"
#include "util/list.h"
#include "util/text.h"

#include <sched.h>
#include <signal.h>
#include <unistd.h>

/* A thread that takes longer to stop is in a long system call, and stops when that returns. */
#define PATIENCE (50 * G_TIME_SPAN_MILLISECOND)

struct Census {
    GHashTable *launchers; /* by process id; 0 for a process that is not ours */
};

typedef struct {
    char state; /* 0 if it is gone */
    pid_t parent;
    Thread thread;
    char name[16];
    long reaped; /* the clock ticks that its ended children took */
} Status;

/* The file reads "ID (NAME) STATE PARENT", and has its children's times in the 16th and 17th field,
 * and the CPU in the 39th. */
static Status status_in(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "stat", NULL), *text = NULL;
    const char *field = g_file_get_contents(path, &text, NULL, NULL) ? strrchr(text, ')') : NULL;
    if (!field)
        return (Status){0};
    Status status = {field[2], (pid_t)strtol(field + 3, NULL, 10), {(pid_t)strtol(text, NULL, 10)}};
    const char *name = strchr(text, '(') + 1;
    g_snprintf(status.name, sizeof status.name, "%.*s", (int)(field - name), name);
    for (int number = 3; number <= 39 && (field = strchr(field + 1, ' ')); number++)
        status.reaped += number == 16 || number == 17 ? strtol(field, NULL, 10) : 0;
    status.thread.cpu = field ? (int)strtol(field, NULL, 10) : 0;
    return status;
}

Census *census_new(void)
{
    return g_memdup2(&(Census){g_hash_table_new(NULL, NULL)}, sizeof(Census));
}

void census_free(Census *census)
{
    g_hash_table_unref(census->launchers);
    g_free(census);
}

static pid_t launcher_of(GHashTable *known, pid_t pid)
{
    void *launcher;
    if (g_hash_table_lookup_extended(known, GINT_TO_POINTER(pid), NULL, &launcher))
        return GPOINTER_TO_INT(launcher);
    g_autofree char *folder = g_strdup_printf("/proc/%d", pid);
    pid_t parent = status_in(folder).parent;
    return parent == getpid() ? pid : parent ? launcher_of(known, parent) : 0;
}

/* Processes that have ended are forgotten, since their ids are used again. */
void census_take(Census *census)
{
    g_autoptr(GHashTable) known = census->launchers;
    census->launchers = g_hash_table_new(NULL, NULL);
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    for (const char *name; processes && (name = g_dir_read_name(processes));) {
        pid_t pid = (pid_t)strtol(name, NULL, 10);
        if (pid > 0)
            g_hash_table_insert(census->launchers, GINT_TO_POINTER(pid),
                                GINT_TO_POINTER(launcher_of(known, pid)));
    }
}

/* Returns those that it reached, so a signal of 0 only lists them. */
static GArray *signal_members(const Census *census, const pid_t *launchers, guint count, int signal)
{
    GArray *members = g_array_new(FALSE, FALSE, sizeof(pid_t));
    FOR_EACH_ENTRY (key, launcher, census->launchers) {
        pid_t pid = GPOINTER_TO_INT(key);
        for (guint i = 0; i < count; i++) {
            bool wanted = launchers[i] == ANY_LAUNCHER ? launcher != NULL
                                                       : GPOINTER_TO_INT(launcher) == launchers[i];
            if (wanted && key != launcher && kill(pid, signal) == 0)
                g_array_append_val(members, pid);
        }
    }
    return members;
}

/* The paths of what the members have in /proc/PID/`kind`. */
static GStrv entries_of(const GArray *members, const char *kind)
{
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    FOR_EACH_VALUE (pid_t, pid, members) {
        g_autofree char *folder = g_strdup_printf("/proc/%d/%s", *pid, kind);
        g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
        for (const char *name; entries && (name = g_dir_read_name(entries));) {
            g_autofree char *path = g_build_filename(folder, name, NULL);
            g_strv_builder_add(paths, path);
        }
    }
    return g_strv_builder_end(paths);
}

/* A descriptor's link has the permissions with which it was opened. */
static bool writes_outside(const char *descriptor, const char *folder)
{
    static char *const harmless[] = {"anon_inode:*", "/dev/null", NULL};
    struct stat link, file;
    g_autofree char *target = g_file_read_link(descriptor, NULL);
    return target && lstat(descriptor, &link) == 0 && link.st_mode & S_IWUSR &&
           stat(descriptor, &file) == 0 && !S_ISFIFO(file.st_mode) && file.st_nlink > 0 &&
           !text_matches(harmless, target) && !path_below(folder, target);
}

bool family_shares(const Census *census, pid_t launcher, const char *folder)
{
    g_autoptr(GArray) members = signal_members(census, &launcher, 1, 0);
    g_auto(GStrv) descriptors = entries_of(members, "fd");
    FOR_EACH_TEXT (descriptor, descriptors) {
        if (writes_outside(descriptor, folder))
            return true;
    }
    return false;
}

Sighting family_look(const Census *census, pid_t launcher, const char *ignored)
{
    g_autoptr(GArray) members = signal_members(census, &launcher, 1, 0);
    g_auto(GStrv) threads = entries_of(members, "task");
    g_autoptr(GHashTable) parents = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) resting = g_ptr_array_new();
    Sighting seen = {0};
    FOR_EACH_TEXT (thread, threads) {
        Status status = status_in(thread);
        g_hash_table_add(parents, GINT_TO_POINTER(status.parent));
        if (strchr("ZX", status.state) || g_strcmp0(status.name, ignored) == 0)
            continue;
        if (status.state == 'R')
            seen.lone = seen.running++ ? (Thread){0} : status.thread;
        else
            g_ptr_array_add(resting, GINT_TO_POINTER(status.thread.id));
    }
    FOR_EACH (void, id, resting)
        seen.resting += !g_hash_table_contains(parents, id);
    return seen;
}

double family_cpu(Census *census, pid_t launcher)
{
    census_take(census);
    g_autoptr(GArray) members = signal_members(census, &launcher, 1, 0);
    g_array_append_val(members, launcher); /* which reaps the orphans */
    double seconds = 0;
    FOR_EACH_VALUE (pid_t, pid, members) {
        g_autofree char *folder = g_strdup_printf("/proc/%d", *pid);
        clockid_t clock;
        struct timespec own;
        if (clock_getcpuclockid(*pid, &clock) == 0 && clock_gettime(clock, &own) == 0)
            seconds += (double)file_nanoseconds(own) / 1e9 +
                       (double)status_in(folder).reaped / (double)sysconf(_SC_CLK_TCK);
    }
    return seconds;
}

static void await_stop(const GArray *members, gint64 until)
{
    g_auto(GStrv) threads = entries_of(members, "task");
    FOR_EACH_TEXT (thread, threads) {
        while (!strchr("TtZX", status_in(thread).state) && g_get_monotonic_time() < until)
            sched_yield();
    }
}

/* A member may fork before its signal arrives, so this goes on until a census finds nobody new. */
gint64 families_stop(Census *census, const pid_t *launchers, guint count)
{
    gint64 until = g_get_monotonic_time() + PATIENCE, told = 0;
    g_autoptr(GHashTable) stopped = g_hash_table_new(NULL, NULL);
    for (bool grew = true; grew;) {
        census_take(census);
        g_autoptr(GArray) members = signal_members(census, launchers, count, SIGSTOP);
        told = told ? told : g_get_real_time() * 1000;
        grew = false;
        FOR_EACH_VALUE (pid_t, pid, members)
            grew |= g_hash_table_add(stopped, GINT_TO_POINTER(*pid));
        if (grew)
            await_stop(members, until);
    }
    return told;
}

static void step_aside(int cpu)
{
    cpu_set_t allowed = {0};
    sched_getaffinity(0, sizeof allowed, &allowed);
    cpu_set_t others = allowed;
    CPU_CLR(cpu, &others);
    sched_setaffinity(0, sizeof others, &others);
    sched_setaffinity(0, sizeof allowed, &allowed);
}

/* What a pinned thread starts is pinned too. So: pin it, leave that CPU, send SIGCONT, unpin it. */
void families_resume(const Census *census, const pid_t *launchers, guint count, Thread moved)
{
    cpu_set_t allowed, one = {0};
    CPU_SET(moved.cpu, &one);
    bool moves = moved.id && sched_getaffinity(moved.id, sizeof allowed, &allowed) == 0 &&
                 CPU_ISSET(moved.cpu, &allowed) &&
                 sched_setaffinity(moved.id, sizeof one, &one) == 0;
    if (moves && sched_getcpu() == moved.cpu)
        step_aside(moved.cpu);
    g_array_unref(signal_members(census, launchers, count, SIGCONT));
    if (moves)
        sched_setaffinity(moved.id, sizeof allowed, &allowed);
}
