/* Another tool's history, as CSV or data.js. Whatever is imported must then come out again. */
#include "store/history.h"
#include "report/history_changes.h"
#include "store/import.h"
#include "tests/fuzz/scratch.h"
#include "util/list.h"

int LLVMFuzzerTestOneInput(const char *bytes, size_t length);

static bool print(const Series *series, void *out, G_GNUC_UNUSED GError **error)
{
    history_points_text(out, series, 5, false);
    history_json(out, series);
    history_csv(out, series);
    g_autoptr(History) history = history_new(series, DEFAULT_SMALLEST_CHANGE, &(Window){0});
    FOR_EACH_VALUE (const Change, change, history->changes)
        g_free(change_remark(&history->series, change));
    return true;
}

int LLVMFuzzerTestOneInput(const char *bytes, size_t length)
{
    g_auto(Scratch) scratch = scratch_with(bytes, length);
    g_autofree char *path = g_build_filename(scratch.folder, "results.db", NULL);
    g_autoptr(Store) store = store_open(path, STORE_WRITE, NULL, NULL);
    g_assert(store && store_begin(store, NULL));

    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) omissions = g_ptr_array_new_with_free_func(g_free);
    Import import = {store, .omissions = omissions};
    bool read = memchr(bytes, '{', length) ? import_data_js(&import, scratch.input, &error)
                                           : import_history_csv(&import, scratch.input, &error);
    g_assert(read == !error);
    if (read) {
        g_autoptr(GString) out = g_string_new(NULL);
        g_assert(store_commit(store, NULL));
        g_assert(store_each_series(store, &(SeriesFilter){0}, print, out, NULL));
    }
    return 0;
}
