#include "runner/process/family.h"

#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <unistd.h>

/* A thread that takes longer to stop is in a long system call, and stops when that returns. */
#define PATIENCE (50 * G_TIME_SPAN_MILLISECOND)

struct Census {
    GHashTable *launchers; /* by process id; 0 for a process that is not ours */
};

typedef struct {
    char state; /* 0 if it is gone */
    pid_t parent;
} Status;

static Status status_in(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "stat", NULL), *text = NULL;
    const char *name_end = g_file_get_contents(path, &text, NULL, NULL) ? strrchr(text, ')') : NULL;
    /* The file reads "PID (NAME) STATE PARENT". */
    return name_end ? (Status){name_end[2], (pid_t)strtol(name_end + 3, NULL, 10)} : (Status){0};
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
static void census_take(Census *census)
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

static GArray *signal_members(const Census *census, const pid_t *launchers, guint count, int signal)
{
    GArray *members = g_array_new(FALSE, FALSE, sizeof(pid_t));
    GHashTableIter each;
    g_hash_table_iter_init(&each, census->launchers);
    for (void *key, *launcher; g_hash_table_iter_next(&each, &key, &launcher);) {
        pid_t pid = GPOINTER_TO_INT(key);
        for (guint i = 0; i < count; i++) {
            if (GPOINTER_TO_INT(launcher) == launchers[i] && key != launcher &&
                kill(pid, signal) == 0)
                g_array_append_val(members, pid);
        }
    }
    return members;
}

static void await_stop(pid_t pid, gint64 until)
{
    g_autofree char *tasks = g_strdup_printf("/proc/%d/task", pid);
    g_autoptr(GDir) threads = g_dir_open(tasks, 0, NULL);
    for (const char *name; threads && (name = g_dir_read_name(threads));) {
        g_autofree char *folder = g_build_filename(tasks, name, NULL);
        while (!strchr("TtZX", status_in(folder).state) && g_get_monotonic_time() < until)
            sched_yield();
    }
}

/* A member may fork before its signal arrives, so this goes on until a census finds nobody new. */
void families_stop(Census *census, const pid_t *launchers, guint count)
{
    gint64 until = g_get_monotonic_time() + PATIENCE;
    g_autoptr(GHashTable) stopped = g_hash_table_new(NULL, NULL);
    for (bool grew = true; grew;) {
        census_take(census);
        g_autoptr(GArray) members = signal_members(census, launchers, count, SIGSTOP);
        grew = false;
        for (guint i = 0; i < members->len; i++) {
            pid_t pid = g_array_index(members, pid_t, i);
            if (g_hash_table_add(stopped, GINT_TO_POINTER(pid))) {
                grew = true;
                await_stop(pid, until);
            }
        }
    }
}

void families_resume(const Census *census, const pid_t *launchers, guint count)
{
    g_array_unref(signal_members(census, launchers, count, SIGCONT));
}
