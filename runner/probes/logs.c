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
    GHashTable *marks; /* LogMark by path */
};

static void append_decoded(GString *text, const char *bytes, size_t length)
{
    g_autofree char *decoded = text_decode(bytes, length);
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

GString *log_gained(const char *path, const LogMark *old, GError **error)
{
    if (!outputs_note_read(path, error))
        return NULL;
    LogMark now = log_mark(path);
    bool appended = old && old->inode == now.inode && old->size < now.size &&
                    old->landmark == landmark_at(path, old->size);
    off_t start = appended ? old->size : 0;
    if (now.size - start > (off_t)OUTPUT_LIMIT) {
        fail(error, "%s gained more than the limit of %zu MiB", path, OUTPUT_LIMIT / MEBIBYTE);
        return NULL;
    }
    GString *gained = read_part(path, start, now.size);
    if (!gained)
        fail_errno(error, "cannot read %s", path);
    return gained;
}

/* Adds to `marks`, or to a new table if that is NULL. The marks have no landmarks yet. */
static GHashTable *survey(GHashTable *marks, const char *folder, const char *glob)
{
    marks = marks ? marks : g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    const char *root = g_path_is_absolute(glob) ? "" : folder;
    g_auto(GStrv) names = file_glob(root, glob);
    FOR_EACH_TEXT (name, names) {
        g_autofree char *path = g_build_filename(root, name, NULL);
        struct stat status;
        if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
            continue;
        LogMark mark = mark_of(&status);
        g_hash_table_insert(marks, g_steal_pointer(&path), g_memdup2(&mark, sizeof mark));
    }
    return marks;
}

/* The path in `now` of the newest file that is not as it was `before`, or NULL. */
static const char *newest_change(GHashTable *before, GHashTable *now)
{
    const char *newest = NULL;
    gint64 latest = G_MININT64;
    GHashTableIter each;
    g_hash_table_iter_init(&each, now);
    for (void *path, *value; g_hash_table_iter_next(&each, &path, &value);) {
        const LogMark *mark = value, *old = g_hash_table_lookup(before, path);
        if (old && old->size == mark->size && old->modified == mark->modified)
            continue;
        if (mark->modified > latest || (mark->modified == latest && g_strcmp0(path, newest) > 0)) {
            newest = path;
            latest = mark->modified;
        }
    }
    return newest;
}

LogWatch *log_watch_new(const char *root, const char *glob)
{
    LogWatch *watch = g_new0(LogWatch, 1);
    watch->root = g_strdup(root);
    watch->glob = g_strdup(glob);
    log_watch_reset(watch);
    return watch;
}

void log_watch_free(LogWatch *watch)
{
    g_hash_table_unref(watch->marks);
    g_free(watch->root);
    g_free(watch->glob);
    g_free(watch);
}

void log_watch_reset(LogWatch *watch)
{
    g_clear_pointer(&watch->marks, g_hash_table_unref);
    watch->marks = survey(NULL, watch->root, watch->glob);
    GHashTableIter each;
    g_hash_table_iter_init(&each, watch->marks);
    for (void *path, *value; g_hash_table_iter_next(&each, &path, &value);) {
        LogMark *mark = value;
        mark->landmark = landmark_at(path, mark->size);
    }
    if (g_hash_table_size(watch->marks) > 0)
        file_await_tick();
}

static GHashTable *survey_all(const Execution *execution)
{
    GHashTable *marks = survey(NULL, execution->scratch, SERVICE_LOG);
    FOR_EACH (const Phase, phase, execution->row->benchmark->phases) {
        g_autofree char *glob =
            phase->log ? environment_expand_text(execution->env, phase->log) : NULL;
        if (glob)
            survey(marks, execution->dir->tree, glob);
    }
    return marks;
}

void logs_await_quiet(const Execution *execution)
{
    for (int waits = 0; waits < MOST_QUIET_WAITS; waits++) {
        g_autoptr(GHashTable) before = survey_all(execution);
        cancel_sleep(QUIET_SECONDS, NULL);
        g_autoptr(GHashTable) after = survey_all(execution);
        if (!newest_change(before, after))
            return;
    }
}

bool log_watch_read(const LogWatch *watch, GString *text, GError **error)
{
    g_autoptr(GHashTable) marks = survey(NULL, watch->root, watch->glob);
    const char *path = newest_change(watch->marks, marks);
    if (!path)
        return true;
    g_autoptr(GString) gained = log_gained(path, g_hash_table_lookup(watch->marks, path), error);
    if (!gained)
        return false;
    if (gained->len > 0)
        append_decoded(text, gained->str, gained->len);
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
