#include "engine/sparklines.h"

#include "engine/database.h"
#include "report/sparkline.h"
#include "report/view.h"
#include "store/history.h"
#include "util/list.h"

#include <math.h>

#define SPARKLINE_POINTS 8

/* For each comparison: more than fit in a comment. */
#define MOST_SPARKLINES 600

static char *sparkline_of(Store *store, const Result *result, const Comparison *comparison,
                          const Metric *metric)
{
    g_autoptr(GArray) values =
        store_recent_values(store, result, comparison, metric, SPARKLINE_POINTS - 1, NULL);
    if (!values || values->len == 0)
        return NULL;
    const Origin *origin = &result->origin;
    double head = metric->value[SIDE_HEAD];
    bool in_history =
        !origin->pull_request && g_array_index(values, double, values->len - 1) == head;
    if (isfinite(head) && !in_history)
        g_array_append_val(values, head);
    return values->len > 1
               ? sparkline(&g_array_index(values, double, 0), values->len, SPARKLINE_POINTS)
               : NULL;
}

GHashTable *sparklines_load(const char *db_option, const Result *result)
{
    GHashTable *sparklines = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(Store) store = database_open(db_option, STORE_READ, NULL);
    FOR_EACH (const Comparison, comparison, store ? result->comparisons : NULL) {
        g_autoptr(GPtrArray) rows = view_rows(comparison);
        guint looked_up = 0;
        FOR_EACH (const Row, row, rows) {
            if (row_notable(row) && looked_up++ < MOST_SPARKLINES)
                g_hash_table_insert(sparklines, (void *)row->metric,
                                    sparkline_of(store, result, comparison, row->metric));
        }
    }
    return sparklines;
}
