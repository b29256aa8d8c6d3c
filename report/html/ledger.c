#include "report/html/ledger.h"

#include "report/html/parts.h"
#include "util/list.h"

#include <math.h>

/* How many points apart noise may place the changes of a part and of its total. */
#define SLACK 1

/* A part's move, between the positions of the last commit before it and the first after it. */
typedef struct {
    Part part;
    const char *setting;
    gint64 from, to;
} Entry;

struct Ledger {
    GStringChunk *texts;
    GHashTable *launches; /* from a kernel's id to a double */
    GArray *entries;      /* of Entry, in order of id */
};

Ledger *ledger_new(void)
{
    Ledger ledger = {g_string_chunk_new(1 << 16), table_by_text(g_free),
                     g_array_new(FALSE, FALSE, sizeof(Entry))};
    return g_memdup2(&ledger, sizeof ledger);
}

void ledger_free(Ledger *ledger)
{
    g_string_chunk_free(ledger->texts);
    g_hash_table_unref(ledger->launches);
    g_array_unref(ledger->entries);
    g_free(ledger);
}

void ledger_add_run(Ledger *ledger, const Result *result)
{
    FOR_EACH (const Comparison, comparison, result->comparisons) {
        FOR_EACH (const Metric, metric, comparison->metrics) {
            double count = parts_launches(metric, SIDE_HEAD);
            if (count != 1 && !g_hash_table_contains(ledger->launches, metric->id))
                g_hash_table_insert(ledger->launches, g_strdup(metric->id),
                                    g_memdup2(&count, sizeof count));
        }
    }
}

/* Parts may be timed by another timer than their total. */
static char *setting_of(const Series *series)
{
    return g_strjoin("\n", series->project, series->machine, series->gate, NULL);
}

static void add_entry(Ledger *ledger, Entry entry, double before, double after)
{
    const double *launches = g_hash_table_lookup(ledger->launches, entry.part.id);
    entry.part.before = before;
    entry.part.after = after;
    entry.part.added = (fmax(after, 0) - fmax(before, 0)) * (launches ? *launches : 1);
    g_array_append_val(ledger->entries, entry);
}

static gint64 position_at(const Series *series, gint64 index)
{
    return series_point(series, CLAMP(index, 0, series->points->len - 1))->position;
}

void ledger_add_series(Ledger *ledger, Site *site, const History *history)
{
    const Series *series = &history->series;
    if (!g_str_equal(series->unit, UNIT_SECONDS))
        return;
    g_autofree char *setting = setting_of(series);
    Part part = {g_string_chunk_insert_const(ledger->texts, series->id),
                 site_series_page(site, series)};
    const char *kept = g_string_chunk_insert_const(ledger->texts, setting);
    FOR_EACH_VALUE (const Change, change, history->changes) {
        gint64 slack = change->proven ? 0 : SLACK;
        add_entry(ledger,
                  (Entry){part, kept, position_at(series, change->index - 1LL - slack),
                          position_at(series, change->last + slack)},
                  change->before, change->after);
    }
    const Point *first = series_point(series, 0);
    const Point *last = series_point(series, series->points->len - 1);
    if (!history->clipped)
        add_entry(ledger, (Entry){part, kept, first->position - 1, first->position}, NAN,
                  first->value);
    if (series->retired)
        add_entry(ledger, (Entry){part, kept, last->position, last->position + 1}, last->value,
                  NAN);
}

GArray *ledger_parts(const Ledger *ledger, const Series *total, const Change *change)
{
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(Part));
    g_autofree char *prefix = parts_prefix(total->id), *setting = setting_of(total);
    gint64 from = position_at(total, change->index - 1LL), to = position_at(total, change->last);
    for (guint i = ledger->entries->len; i-- > 0;) {
        const Entry *entry = &g_array_index(ledger->entries, Entry, i);
        if (strcmp(entry->part.id, prefix) < 0)
            break;
        if (g_str_has_prefix(entry->part.id, prefix) && g_str_equal(entry->setting, setting) &&
            entry->to > from && entry->from < to)
            g_array_append_val(parts, entry->part);
    }
    return parts;
}
