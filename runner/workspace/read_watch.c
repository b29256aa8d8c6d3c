#include "runner/workspace/read_watch.h"

#include "util/file.h"
#include "util/list.h"

#include <errno.h>
#include <sys/inotify.h>
#include <unistd.h>

struct ReadWatch {
    Descriptor events;
    GHashTable *paths; /* by the number of their watch */
    bool complete;
};

ReadWatch *read_watch_new(const char *folder, char *const *paths)
{
    ReadWatch watch = {inotify_init1(IN_NONBLOCK | IN_CLOEXEC),
                       g_hash_table_new_full(NULL, NULL, NULL, g_free), true};
    FOR_EACH_TEXT (path, paths) {
        g_autofree char *full = g_canonicalize_filename(path, folder);
        int number = inotify_add_watch(watch.events, full, IN_CLOSE_NOWRITE | IN_ONESHOT);
        if (number >= 0)
            g_hash_table_insert(watch.paths, GINT_TO_POINTER(number), g_strdup(path));
        else if (errno != ENOENT && errno != ENOTDIR)
            watch.complete = false;
    }
    return g_memdup2(&watch, sizeof watch);
}

void read_watch_free(ReadWatch *watch)
{
    descriptor_close(&watch->events);
    g_hash_table_unref(watch->paths);
    g_free(watch);
}

/* Only an event in a watched folder has a name after it, so all of these have one size. */
GStrv read_watch_take(ReadWatch *watch)
{
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    for (struct inotify_event event; read(watch->events, &event, sizeof event) == sizeof event;) {
        if (event.mask & IN_CLOSE_NOWRITE)
            g_strv_builder_add(paths, g_hash_table_lookup(watch->paths, GINT_TO_POINTER(event.wd)));
    }
    return g_strv_builder_end(paths);
}

bool read_watch_is_complete(const ReadWatch *watch)
{
    return watch->complete;
}
