#include "config/rows.h"

#include "util/list.h"
#include "util/text.h"

static void row_free(void *data)
{
    MatrixRow *row = data;
    g_free(row->name);
    g_strfreev(row->cases);
    g_ptr_array_unref(row->values);
    g_free(row);
}

/* Row `index` of `count`. From one row to the next, the last variable changes fastest. */
static MatrixRow *row_new(const Benchmark *benchmark, guint index, guint count)
{
    MatrixRow *row = g_new(MatrixRow, 1);
    *row = (MatrixRow){benchmark, NULL, facts_new()};
    FOR_EACH (const Axis, axis, benchmark->matrix) {
        count /= g_strv_length(axis->values);
        facts_set(row->values, axis->name, axis->values[index / count]);
        index %= count;
    }
    g_autofree char *values = facts_join(row->values, ",");
    row->name = g_strconcat(benchmark->name, *values ? "/" : "", values, NULL);
    return row;
}

static bool is_selected(MatrixRow *row, char *const *only)
{
    if (strv_empty(only) || text_matches(only, row->benchmark->name) ||
        text_matches(only, row->name))
        return true;
    size_t length = strlen(row->name);
    FOR_EACH_TEXT (glob, benchmark_reports(row->benchmark) ? only : NULL) {
        if (g_str_has_prefix(glob, row->name) && glob[length] == '/')
            strv_add(&row->cases, glob + length + 1);
    }
    return row->cases;
}

double benchmark_row_count(const Benchmark *benchmark)
{
    double rows = 1;
    FOR_EACH (const Axis, axis, benchmark->matrix)
        rows *= g_strv_length(axis->values);
    return rows;
}

GPtrArray *config_rows(const Config *config, char *const *only)
{
    GPtrArray *rows = g_ptr_array_new_with_free_func(row_free);
    FOR_EACH (const Benchmark, benchmark, config->benchmarks) {
        guint count = (guint)benchmark_row_count(benchmark);
        for (guint i = 0; i < count; i++) {
            MatrixRow *row = row_new(benchmark, i, count);
            if (is_selected(row, only))
                g_ptr_array_add(rows, row);
            else
                row_free(row);
        }
    }
    return rows;
}

bool matrix_row_yields(const MatrixRow *row, const char *id)
{
    return g_str_has_prefix(id, row->name) && strchr("/:", id[strlen(row->name)]);
}
