#include "runner/workspace/authors.h"

#include "util/file.h"
#include "util/text.h"

/* Some installers round a file's date down to the second. */
#define ROUNDING_NANOSECONDS G_GINT64_CONSTANT(1000000000)

/* Most downloads are unpacked with the dates that their archives give them. These are not, and the
 * kernel's files have no author at all. */
static char *const shared_places[] = {
    "*/toolchains/*", "*/.cargo/registry/*", "*/pkg/mod/*", "*/go-build/*", "*/uv/python/*",
    "*/bazelisk/*",   "*/.gradle/*",         "/proc/*",     "/sys/*",       NULL,
};

struct Authors {
    GArray *turns; /* of Author, oldest first */
};

static gint64 now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    return file_nanoseconds(time);
}

Authors *authors_new(void)
{
    Authors *authors = g_new(Authors, 1);
    authors->turns = g_array_new(FALSE, FALSE, sizeof(Author));
    authors_credit(authors, NULL, false);
    return authors;
}

void authors_free(Authors *authors)
{
    g_array_unref(authors->turns);
    g_free(authors);
}

void authors_credit(Authors *authors, const SideDir *dir, bool building)
{
    Author turn = {dir, building, now()};
    g_array_append_val(authors->turns, turn);
    file_await_tick();
}

/* A program can set the modification time, which marks a download, but not the time of change. */
const Author *authors_find(const Authors *authors, const char *path)
{
    const Author *turns = (const Author *)authors->turns->data;
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    gint64 dated = file_nanoseconds(status.st_mtim);
    if (dated < turns[0].until - ROUNDING_NANOSECONDS || dated > now() ||
        text_matches(shared_places, path))
        return NULL;
    for (guint i = 0; i < authors->turns->len; i++) {
        if (file_nanoseconds(status.st_ctim) <= turns[i].until)
            return turns[i].dir ? &turns[i] : NULL;
    }
    return NULL;
}
