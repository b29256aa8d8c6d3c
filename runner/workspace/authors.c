#include "runner/workspace/authors.h"

#include "runner/process/process.h"
#include "util/file.h"
#include "util/text.h"

/* Some installers round a file's date down to the second. */
#define ROUNDING_NANOSECONDS G_GINT64_CONSTANT(1000000000)

/* Files here are no side's work. Most downloads are recognised by the old dates that they are
 * unpacked with, but these tools give them the present date. Python's bytecode only mirrors its
 * source, and /proc and /sys are the kernel's. */
static char *const shared_places[] = {
    "*/toolchains/*", "*/.cargo/registry/*",
    "*/pkg/mod/*",    "*/go-build/*",
    "*/uv/python/*",  "*/bazelisk/*",
    "*/.gradle/*",    "*/flashinfer/cubins/*",
    "*.pyc",          "/proc/*",
    "/sys/*",         NULL,
};

struct Authors {
    GArray *turns;       /* of Author, oldest first */
    gint64 since, until; /* the time that is suspect */
    bool suspected;
};

static const Author earlier_run = {&(const SideDir){.name = "an earlier run"}, .building = true};

static gint64 now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    return file_nanoseconds(time);
}

Authors *authors_new(void)
{
    Authors *authors = g_new0(Authors, 1);
    authors->turns = g_array_new(FALSE, FALSE, sizeof(Author));
    authors_credit(authors, NULL, false);
    authors->since = authors->until = g_array_index(authors->turns, Author, 0).until;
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

/* Two times are used. The modification time can be set by a program, and one from before the run
 * marks an unpacked download. The ctime cannot be set, and tells in whose turn the file was
 * written. */
const Author *authors_find(Authors *authors, const char *path)
{
    const Author *turns = (const Author *)authors->turns->data;
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    gint64 dated = file_nanoseconds(status.st_mtim), changed = file_nanoseconds(status.st_ctim);
    if (dated < authors->since - ROUNDING_NANOSECONDS || dated > now() ||
        changed <= authors->since || text_matches(shared_places, path) || process_is_helper(path))
        return NULL;
    if (changed <= turns[0].until || dated < turns[0].until - ROUNDING_NANOSECONDS) {
        bool suspect = MIN(changed, dated) <= authors->until;
        authors->suspected |= suspect;
        return suspect ? &earlier_run : NULL;
    }
    for (guint i = 0; i < authors->turns->len; i++) {
        if (changed <= turns[i].until)
            return turns[i].dir ? &turns[i] : NULL;
    }
    return NULL;
}

void authors_suspect(Authors *authors, gint64 since, gint64 until)
{
    authors->since = MIN(authors->since, since * 1000);
    authors->until = until * 1000;
}

bool authors_suspected(const Authors *authors)
{
    return authors->suspected;
}
