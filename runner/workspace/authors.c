#include "runner/workspace/authors.h"

#include "runner/process/process.h"
#include "util/file.h"
#include "util/list.h"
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
    guint recalled;      /* how many of them came before this run */
    gint64 since, start; /* of the first turn, and of this run */
    GHashTable *products;
    bool suspected;
};

static const SideDir earlier_run = {.name = "an earlier run"};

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
    authors->since = authors->start = g_array_index(authors->turns, Author, 0).until;
    authors->products = table_by_text(NULL);
    return authors;
}

void authors_free(Authors *authors)
{
    g_array_unref(authors->turns);
    g_hash_table_unref(authors->products);
    g_free(authors);
}

void authors_credit(Authors *authors, const SideDir *dir, bool building)
{
    Author turn = {dir, building, now()};
    g_array_append_val(authors->turns, turn);
    file_await_tick();
}

void authors_credit_test(Authors *authors, const SideDir *copy)
{
    authors_credit(authors, copy, true);
    g_array_index(authors->turns, Author, authors->turns->len - 1).testing = true;
}

void authors_recall(Authors *authors, const SideDir *dir, gint64 since, gint64 until)
{
    Author turn = {dir ? dir : &earlier_run, true, MIN(until * 1000, authors->start)};
    g_array_insert_val(authors->turns, authors->recalled++, turn);
    authors->since = MIN(authors->since, since * 1000);
}

void authors_add_products(Authors *authors, char *const *paths)
{
    FOR_EACH_TEXT (path, paths)
        g_hash_table_add(authors->products, g_strdup(path));
}

/* When a file was written, or -1 for a time that is no side's. Within this run that is the ctime,
 * which no program can set. Before it, it is the mtime, which outlasts a copy to another machine.
 * An mtime from before the first turn marks an unpacked download. */
static gint64 time_written(const Authors *authors, const char *path, const struct stat *status)
{
    gint64 dated = file_nanoseconds(status->st_mtim), changed = file_nanoseconds(status->st_ctim);
    bool before = changed <= authors->start;
    if (g_hash_table_contains(authors->products, path))
        return before && authors->recalled
                   ? g_array_index(authors->turns, Author, authors->recalled - 1).until
                   : changed;
    if (dated < authors->since - ROUNDING_NANOSECONDS || dated > now() || changed <= authors->since)
        return -1;
    return before || dated < authors->start - ROUNDING_NANOSECONDS ? MIN(changed, dated) : changed;
}

const Author *authors_find(Authors *authors, const char *path)
{
    struct stat status;
    bool is_file = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    gint64 written = is_file ? time_written(authors, path, &status) : -1;
    if (written < 0 || text_matches(shared_places, path) || process_is_helper(path))
        return NULL;
    for (guint i = 0; i < authors->turns->len; i++) {
        const Author *turn = &g_array_index(authors->turns, Author, i);
        if (written <= turn->until) {
            authors->suspected |= turn->dir == &earlier_run;
            return turn->dir ? turn : NULL;
        }
    }
    return NULL;
}

bool authors_suspected(const Authors *authors)
{
    return authors->suspected;
}
