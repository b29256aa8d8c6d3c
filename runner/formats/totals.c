#include "runner/formats/totals.h"

#include "util/list.h"

#include <math.h>

/* The whole of a name, its last part, or a setting in it. */
#define LABEL(words) "(?:^|[=/])(?:" words "):?(?:$|,[^,=]+=)"
#define SUMS "(?:grand |sub-?)?totals?|sum|overall"
#define MEANS "(?:geo\\w* ?)?mean|average|avg|overall"

/* What rounding to three digits may cost. */
#define TOLERANCE 0.01

typedef struct {
    double count, sum, logarithms;
} Sums;

typedef struct {
    Sums all, section;
} Column;

typedef enum { SUM, MEAN, KINDS } Kind;

static bool is_labelled(const char *name, Kind kind)
{
    static const char *const texts[] = {LABEL(SUMS), LABEL(MEANS)};
    static GRegex *labels[KINDS];
    if (!labels[kind])
        labels[kind] = g_regex_new(texts[kind], G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    return g_regex_match(labels[kind], name, 0, NULL);
}

bool totals_named(const char *name)
{
    return is_labelled(name, SUM) || is_labelled(name, MEAN);
}

Totals *totals_new(void)
{
    return table_by_text(g_free);
}

static Column *column_of(Totals *totals, const Reading *reading)
{
    Column *column = g_hash_table_lookup(totals, reading->measure);
    if (!column)
        g_hash_table_insert(totals, g_strdup(reading->measure), column = g_new0(Column, 1));
    return column;
}

static void add(Sums *sums, double value)
{
    if (value >= 0)
        *sums = (Sums){sums->count + 1, sums->sum + value, sums->logarithms + log(value)};
}

static bool follows(const Sums *sums, const char *name, double value)
{
    double margin = TOLERANCE * value;
    bool is_mean = fabs(value - sums->sum / sums->count) < margin ||
                   fabs(value - exp(sums->logarithms / sums->count)) < margin;
    return (fabs(value - sums->sum) < margin && is_labelled(name, SUM)) ||
           (is_mean && is_labelled(name, MEAN));
}

bool totals_take(Totals *totals, const char *name, const Readings *readings)
{
    bool total = false;
    FOR_EACH (const Reading, reading, readings) {
        const Column *column = column_of(totals, reading);
        total = total || follows(&column->all, name, reading->value) ||
                follows(&column->section, name, reading->value);
    }
    FOR_EACH (const Reading, reading, readings) {
        Column *column = column_of(totals, reading);
        if (total) {
            column->section = (Sums){0};
        } else {
            add(&column->all, reading->value);
            add(&column->section, reading->value);
        }
    }
    return total;
}
