#include "runner/probes/logs.h"

#include "runner/formats/formats.h"
#include "runner/process/cancel.h"
#include "runner/process/environment.h"
#include "util/list.h"
#include "util/outputs.h"
#include "util/text.h"

#include <fcntl.h>
#include <unistd.h>

#define QUIET_SECONDS 0.1
#define MOST_QUIET_WAITS 20

/* A file that still has these last bytes in their place was added to, not written anew. */
#define LANDMARK_BYTES 4096

struct LogWatch {
    char *root, *glob;
    GTree *logs; /* of Log */
};

static void append_decoded(GString *text, const char *bytes, size_t length)
{
    g_autofree char *decoded = text_decode_redrawn(bytes, length);
    g_string_append_c(g_string_append(text, decoded), '\n');
}

GString *logs_streams(const Execution *execution)
{
    const Outcome *outcome = &execution->outcome;
    GString *text = g_string_new(NULL);
    append_decoded(text, outcome->out->str, outcome->out->len);
    append_decoded(text, outcome->err->str, outcome->err->len);
    return text;
}

static GString *read_part(const char *path, off_t start, off_t end)
{
    g_auto(Descriptor) fd = open(path, O_RDONLY | O_CLOEXEC);
    g_autoptr(GString) bytes = g_string_sized_new(end - start);
    ssize_t count = fd < 0 ? -1 : pread(fd, bytes->str, end - start, start);
    return count < 0 ? NULL : g_string_set_size(g_steal_pointer(&bytes), count);
}

static LogMark mark_of(const struct stat *status)
{
    return (LogMark){status->st_ino, status->st_size, file_nanoseconds(status->st_mtim),
                     file_nanoseconds(status->st_ctim)};
}

static guint landmark_at(const char *path, off_t end)
{
    g_autoptr(GString) bytes = read_part(path, MAX(end - LANDMARK_BYTES, 0), end);
    return bytes ? g_string_hash(bytes) : 0;
}

LogMark log_mark(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return (LogMark){0};
    LogMark mark = mark_of(&status);
    mark.landmark = landmark_at(path, mark.size);
    return mark;
}

GString *log_gained(const char *path, const LogMark *old, size_t *total, GError **error)
{
    if (!outputs_note_read(path, error))
        return NULL;
    LogMark now = log_mark(path);
    bool appended = old && old->inode == now.inode && old->size < now.size &&
                    old->landmark == landmark_at(path, old->size);
    off_t start = appended ? old->size : 0;
    if ((*total += now.size - start) > OUTPUT_LIMIT) {
        fail(error, "with %s, its files gained more than the limit of %zu MiB", path,
             OUTPUT_LIMIT / MEBIBYTE);
        return NULL;
    }
    GString *gained = read_part(path, start, now.size);
    if (!gained)
        fail_errno(error, "cannot read %s", path);
    return gained;
}

/* A log is known by its inode, so one that is rotated, or linked as latest.log, counts once. */
typedef struct {
    LogMark mark;
    char *path;
} Log;

static int by_inode(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    return ORDER(((const Log *)a)->mark.inode, ((const Log *)b)->mark.inode);
}

static void log_free(void *log)
{
    g_free(((Log *)log)->path);
    g_free(log);
}

/* Adds to `logs`, or to a new tree if that is NULL. The marks have no landmarks yet. */
static GTree *survey(GTree *logs, const char *folder, const char *glob)
{
    logs = logs ? logs : g_tree_new_full(by_inode, NULL, NULL, log_free);
    const char *root = g_path_is_absolute(glob) ? "" : folder;
    g_auto(GStrv) names = file_glob(root, glob);
    FOR_EACH_TEXT (name, names) {
        g_autofree char *path = g_strconcat(root, "/", name, NULL);
        struct stat status;
        if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
            continue;
        Log *log = g_memdup2(&(Log){mark_of(&status), g_steal_pointer(&path)}, sizeof *log);
        g_tree_replace(logs, log, log);
    }
    return logs;
}

static int by_time(const void *a, const void *b)
{
    const Log *one = *(Log *const *)a, *other = *(Log *const *)b;
    int order = ORDER(one->mark.modified, other->mark.modified);
    return order ? order : strcmp(one->path, other->path);
}

/* The logs in `now` that are not as they were `before`, the oldest first. */
static GPtrArray *changes(GTree *before, GTree *now)
{
    GPtrArray *changed = g_ptr_array_new();
    FOR_EACH_NODE (node, now) {
        Log *log = g_tree_node_value(node), *old = g_tree_lookup(before, log);
        if (!old || old->mark.size != log->mark.size || old->mark.modified != log->mark.modified)
            g_ptr_array_add(changed, log);
    }
    g_ptr_array_sort(changed, by_time);
    return changed;
}

LogWatch *log_watch_new(const char *root, const char *glob)
{
    LogWatch watch = {g_strdup(root), g_strdup(glob), survey(NULL, root, glob)};
    FOR_EACH_NODE (node, watch.logs) {
        Log *log = g_tree_node_value(node);
        log->mark.landmark = landmark_at(log->path, log->mark.size);
    }
    if (g_tree_nnodes(watch.logs) > 0)
        file_await_tick();
    return g_memdup2(&watch, sizeof watch);
}

void log_watch_free(LogWatch *watch)
{
    g_tree_unref(watch->logs);
    g_free(watch->root);
    g_free(watch->glob);
    g_free(watch);
}

static GTree *survey_all(const Execution *execution)
{
    GTree *logs = survey(NULL, execution->scratch, SERVICE_LOG);
    FOR_EACH (const Phase, phase, execution->row->benchmark->phases) {
        g_autofree char *glob =
            phase->log ? environment_expand_text(execution->env, phase->log) : NULL;
        if (glob)
            survey(logs, execution->dir->tree, glob);
    }
    return logs;
}

void logs_await_quiet(const Execution *execution)
{
    for (int waits = 0; waits < MOST_QUIET_WAITS; waits++) {
        g_autoptr(GTree) before = survey_all(execution);
        cancel_sleep(QUIET_SECONDS, NULL);
        g_autoptr(GTree) after = survey_all(execution);
        g_autoptr(GPtrArray) changed = changes(before, after);
        if (changed->len == 0)
            return;
    }
}

bool log_watch_read(const LogWatch *watch, GString *text, GError **error)
{
    g_autoptr(GTree) logs = survey(NULL, watch->root, watch->glob);
    g_autoptr(GPtrArray) changed = changes(watch->logs, logs);
    size_t size = 0;
    FOR_EACH (const Log, log, changed) {
        const Log *old = g_tree_lookup(watch->logs, log);
        g_autoptr(GString) gained = log_gained(log->path, old ? &old->mark : NULL, &size, error);
        if (!gained)
            return false;
        if (gained->len > 0)
            append_decoded(text, gained->str, gained->len);
    }
    return true;
}

GHashTable *logs_watch_phases(const Execution *execution)
{
    GHashTable *watches =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)log_watch_free);
    FOR_EACH (const Phase, phase, execution->row->benchmark->phases) {
        if (!phase->log || g_hash_table_contains(watches, phase->log))
            continue;
        g_autofree char *glob = environment_expand_text(execution->env, phase->log);
        g_hash_table_insert(watches, phase->log, log_watch_new(execution->dir->tree, glob));
    }
    return watches;
}
