#include "engine/selection.h"

#include "util/list.h"

static void fail_without_rows(const Request *request, const Config *config, RowKind kind,
                              GError **error)
{
    g_autofree char *known = config_benchmark_names(config);
    g_autofree char *globs = strv_summary(request->only, 20);
    const char *need = kind == ROWS_WITH_VARIANTS ? "two or more `variants`" : "`run`";
    if (request->metric)
        fail(error,
             "no benchmark yields %s; give a whole id, BENCHMARK[/ROW][/CASE]:MEASURE, as "
             "`noisegate check` lists them. The benchmarks are %s",
             request->metric, known);
    else if (*globs)
        fail(error, "--only %s names no benchmark with %s; the config has %s", globs, need, known);
    else
        fail(error, "no benchmark has %s", need);
}

/* A misspelt glob beside a good one would leave its benchmark out, unseen. */
static bool check_globs(const Request *request, const Config *config, GError **error)
{
    FOR_EACH_TEXT (glob, request->only) {
        g_autoptr(GPtrArray) rows = config_rows(config, (char *[]){(char *)glob, NULL});
        g_autofree char *known = rows->len ? NULL : config_benchmark_names(config);
        if (known)
            return fail(error, "--only %s names no benchmark; the config has %s", glob, known);
    }
    return true;
}

GPtrArray *selection_rows(const Request *request, const Config *config, RowKind kind,
                          GError **error)
{
    g_autoptr(GPtrArray) rows = config_rows(config, request->only);
    for (guint i = rows->len; i-- > 0;) {
        const MatrixRow *row = rows->pdata[i];
        bool suits = kind == ROWS_WITH_VARIANTS ? row->benchmark->variants->len > 1
                                                : row->benchmark->run != NULL;
        if (!suits || (request->metric && !matrix_row_yields(row, request->metric)))
            g_ptr_array_remove_index(rows, i);
    }
    if (rows->len > 0)
        return check_globs(request, config, error) ? g_steal_pointer(&rows) : NULL;
    fail_without_rows(request, config, kind, error);
    return NULL;
}
