#include "report/history.h"
#include "cli/filter.h"
#include "util/file.h"
#include "util/log.h"

#define POINTS_OF_A_LONE_SERIES 20

/* A history can be larger than memory, so JSON and CSV are written as the series come. */
typedef struct {
    const char *opening, *separator, *closing;
    void (*add)(GString *out, const Series *series);
    const char *path; /* NULL if it is not wanted */
    Draft draft;
} Export;

enum { EXPORT_JSON, EXPORT_CSV, EXPORT_COUNT };

typedef struct {
    Export exports[EXPORT_COUNT];
    bool all_points;
    Table *table; /* NULL when an export has standard output */
    GString *points;
    guint count;
} Listing;

#define FOR_EACH_EXPORT(each, listing)                                                             \
    for (Export *each = (listing)->exports; each < (listing)->exports + EXPORT_COUNT; each++)

static void listing_clear(Listing *listing)
{
    FOR_EACH_EXPORT (each, listing)
        draft_clear(&each->draft);
    g_clear_pointer(&listing->table, table_free);
    g_string_free(listing->points, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Listing, listing_clear)

/* The first text follows the opening, and any other the separator. */
static bool export_write(Export *export, const char *separator, const char *text, GError **error)
{
    bool first = !export->draft.path;
    g_autofree char *both = g_strconcat(first ? export->opening : separator, text, NULL);
    return (!first || draft_open(&export->draft, export->path, error)) &&
           draft_write(&export->draft, both, strlen(both), error);
}

static bool add_series(const Series *series, void *data, GError **error)
{
    Listing *listing = data;
    FOR_EACH_EXPORT (each, listing) {
        if (!each->path)
            continue;
        g_autoptr(GString) text = g_string_new(NULL);
        each->add(text, series);
        if (!export_write(each, each->separator, text->str, error))
            return false;
    }
    listing->count++;
    if (!listing->table)
        return true;
    history_table_add(listing->table, series);
    if (listing->all_points || listing->count == 1)
        history_points_text(listing->points, series,
                            listing->all_points ? G_MAXUINT : POINTS_OF_A_LONE_SERIES,
                            stdout_wants_colour());
    return true;
}

static bool finish(Listing *listing, GError **error)
{
    FOR_EACH_EXPORT (each, listing) {
        if (each->path &&
            !(export_write(each, "", each->closing, error) && draft_finish(&each->draft, error)))
            return false;
    }
    if (listing->count == 0)
        log_line("No series matches. Pull requests, dirty trees and invalid runs make none, but "
                 "`noisegate runs` lists them.");
    if (!listing->table || listing->count == 0)
        return true;
    g_autoptr(GString) out = g_string_new(NULL);
    table_render(listing->table, out);
    if (listing->all_points || listing->count == 1)
        g_string_append(out, listing->points->str);
    return stdout_print(out->str, error);
}

bool command_history(Call *call, GError **error)
{
    FilterOptions options = {0};
    g_auto(Listing) listing = {
        .exports = {[EXPORT_JSON] = {"{\"series\": [\n", ",\n", "\n]}\n", history_json},
                    [EXPORT_CSV] = {HISTORY_CSV_HEADER, "", "", history_csv}},
        .points = g_string_new(NULL),
    };
    const char **json = &listing.exports[EXPORT_JSON].path;
    const char **csv = &listing.exports[EXPORT_CSV].path;
    const GOptionEntry entries[] = {
        OPTION_FLAG("points", &listing.all_points, "List every commit of every series"),
        FILTER_OPTIONS(options),
        OPTION_JSON(json),
        OPTION_TEXT("csv", csv, "FILE", "Write CSV to FILE; - is standard output"),
        {0},
    };
    SeriesFilter filter;
    if (!command_parse(call, entries, error))
        return false;
    if (*json && g_strcmp0(*json, *csv) == 0)
        return fail(error, "--json and --csv cannot both write to %s", *json);
    if (!json_takes_stdout(*json) && !json_takes_stdout(*csv))
        listing.table = history_table_new(stdout_wants_colour());
    g_autoptr(Store) store = filter_open(&options, call->arguments, &filter, error);
    return store && store_each_series(store, &filter, add_series, &listing, error) &&
           finish(&listing, error);
}
