#include "runner/formats/phases.h"

#include "runner/formats/scan.h"
#include "util/list.h"

#include <math.h>

#define MOST_PHASES 100000
#define MOST_DISAGREEMENTS 10

/* Programs often leave out their short phases. So one may be absent if it is shorter than both this
 * time and this share of the longest phase. */
#define MINOR_SECONDS 1.0
#define MINOR_SHARE 0.1

/* Phases that fill the total may pass it by this much, through rounding. */
#define ROUNDING_SHARE 0.01

typedef struct Tally {
    const Phase *phase;
    const Phase *wording; /* what matched: the phase, or base's wording of it */
    char *row;            /* NULL unless the pattern reads a table */
    double seconds;
    double precision; /* what rounding to the printed digits may have cost */
    size_t indent, width;
    bool nested;
    const struct Tally *whole; /* of a row with its size: the sum of that row at all sizes */
} Tally;

struct Breakdown {
    GPtrArray *tallies;
    GHashTable *by_name; /* Tally by "phase" or "table:row" */
    guint matches;
    GRegex *size; /* "Load LM (4200 MB)" is the same row when the model grows */
};

bool phase_reads_table(const Phase *phase)
{
    g_autoptr(GRegex) pattern = g_regex_new(phase->pattern, CONFIG_PATTERN_FLAGS, 0, NULL);
    return g_regex_get_string_number(pattern, "name") >= 0;
}

static void tally_free(void *tally)
{
    g_free(((Tally *)tally)->row);
    g_free(tally);
}

Breakdown *breakdown_new(void)
{
    Breakdown *breakdown = g_new0(Breakdown, 1);
    breakdown->tallies = g_ptr_array_new_with_free_func(tally_free);
    breakdown->by_name = table_by_text(NULL);
    breakdown->size = g_regex_new(" ?\\([\\d.,]+ ?[KMGT]?i?B\\)", G_REGEX_CASELESS, 0, NULL);
    return breakdown;
}

void breakdown_free(Breakdown *breakdown)
{
    g_hash_table_unref(breakdown->by_name);
    g_ptr_array_unref(breakdown->tallies);
    g_regex_unref(breakdown->size);
    g_free(breakdown);
}

/* A colon in a row's name becomes an underscore, as it does in the metric's id. */
static char *name_of(const char *phase, const char *row)
{
    g_autofree char *measure = row ? g_strdelimit(g_strdup(row), ":", '_') : NULL;
    return g_strjoin(":", phase, measure, NULL);
}

static Tally *tally_for(Breakdown *breakdown, const Phase *wording, const char *row)
{
    const Phase *phase = wording->successor ? wording->successor : wording;
    g_autofree char *name = name_of(phase->name, row);
    Tally *tally = g_hash_table_lookup(breakdown->by_name, name);
    if (tally)
        return tally;
    tally = g_new0(Tally, 1);
    *tally = (Tally){phase, wording, g_strdup(row), .indent = G_MAXSIZE};
    g_ptr_array_add(breakdown->tallies, tally);
    g_hash_table_insert(breakdown->by_name, g_steal_pointer(&name), tally);
    return tally;
}

/* "copy (1 MB)" and "copy (1 GB)" add up to "copy". Each also gets a row of its own, since a change
 * in the small one would not show in the sum. */
static void add_to_size(Breakdown *breakdown, const Tally *whole, const char *name, double seconds)
{
    Tally *part = tally_for(breakdown, whole->wording, name);
    part->whole = whole;
    part->seconds += seconds;
}

typedef struct {
    Breakdown *breakdown;
    const Phase *phase;
} Scan;

static bool check_duration(const Match *match, GError **error)
{
    if (!match_is_whole(match, error))
        return false;
    if (!isfinite(match->number) || match->number < 0)
        return match_fail(match, "its value is not a duration", error);
    return (match->unit && unit_is_time(match->unit)) ||
           match_fail(match, "it has no unit of time, such as ns, us, ms, s or min", error);
}

static bool add_match(const Match *match, void *data, GError **error)
{
    Breakdown *breakdown = ((Scan *)data)->breakdown;
    const Phase *phase = ((Scan *)data)->phase;
    const char *value = match->value, *name = match->name;
    if (breakdown->tallies->len >= MOST_PHASES)
        return fail(error, "there are more than the limit of %d names", MOST_PHASES);

    g_autofree char *row =
        name ? g_regex_replace_literal(breakdown->size, name, -1, 0, "", 0, NULL) : NULL;
    Tally *tally = tally_for(breakdown, phase, row);
    if (tally->wording != phase)
        return true;
    if (!check_duration(match, error))
        return false;
    breakdown->matches++;
    const char *point = strchr(value, '.');
    Unit parsed = unit_parse(match->unit);
    double seconds = unit_convert(parsed, match->number);
    tally->seconds += seconds;
    tally->precision += parsed.scale / 2 / pow(10, point ? strspn(point + 1, "0123456789") : 0);
    if (name) {
        tally->indent = MIN(tally->indent, match->indent);
        tally->width = tally->indent + strlen(name);
    }
    if (g_strcmp0(name, row) != 0)
        add_to_size(breakdown, tally, name, seconds);
    return true;
}

static bool is_total(const Tally *tally)
{
    return g_ascii_strcasecmp(tally->row ? tally->row : tally->phase->name, "total") == 0;
}

/* Names that all end in one column are aligned to the right, and their indents mean nothing. */
static void mark_nested(Tally **rows, guint count)
{
    size_t least = G_MAXSIZE;
    bool aligned = true;
    for (guint i = 0; i < count; i++) {
        least = is_total(rows[i]) ? least : MIN(least, rows[i]->indent);
        aligned = aligned && (rows[i]->whole || rows[i]->width == rows[0]->width);
    }
    for (guint i = 0; i < count; i++)
        rows[i]->nested = rows[i]->whole || (!aligned && rows[i]->indent > least);
}

bool breakdown_scan(Breakdown *breakdown, const Phase *phase, const char *text, GError **error)
{
    guint first = breakdown->tallies->len;
    if (!scan_pattern(text, phase->pattern, phase->unit, add_match, &(Scan){breakdown, phase},
                      error))
        return fail_within(error, "phase `%s`: ", phase->name);
    if (breakdown->tallies->len > first)
        mark_nested((Tally **)breakdown->tallies->pdata + first, breakdown->tallies->len - first);
    return true;
}

bool breakdown_has(const Breakdown *breakdown, const Phase *phase)
{
    FOR_EACH (const Tally, tally, breakdown->tallies) {
        if (tally->phase == phase)
            return true;
    }
    return false;
}

guint breakdown_matches(const Breakdown *breakdown)
{
    return breakdown->matches;
}

static const Tally *longest(const Breakdown *breakdown, bool totals_only)
{
    const Tally *found = NULL;
    FOR_EACH (const Tally, tally, breakdown->tallies) {
        if ((!totals_only || is_total(tally)) && (!found || tally->seconds > found->seconds))
            found = tally;
    }
    return found;
}

double breakdown_total(const Breakdown *breakdown, double wall)
{
    const Tally *total = longest(breakdown, true);
    return total ? total->seconds : wall;
}

/* A table with a total of its own is complete, and other patterns could only repeat its rows. */
double breakdown_accounted(const Breakdown *breakdown)
{
    const Tally *total = longest(breakdown, true);
    double sum = 0;
    FOR_EACH (const Tally, tally, breakdown->tallies) {
        bool counts = total && total->row ? tally->phase == total->phase : !tally->phase->same_as;
        if (counts && !tally->nested && !is_total(tally))
            sum += tally->seconds;
    }
    return sum;
}

void breakdown_add_readings(const Breakdown *breakdown, double wall, Readings *readings)
{
    const Tally *largest = longest(breakdown, false);
    if (!largest)
        return;
    double minor = fmin(MINOR_SECONDS, MINOR_SHARE * largest->seconds);
    FOR_EACH (const Tally, tally, breakdown->tallies) {
        const char *name = tally->phase->name;
        if (tally->whole && tally->seconds == tally->whole->seconds) /* its only size */
            continue;
        Reading *reading =
            readings_add(readings, SOURCE_PHASE, tally->row ? name : NULL,
                         tally->row ? tally->row : name, tally->seconds, UNIT_SECONDS);
        reading->role = tally->phase->same_as ? ROLE_SHOWN : ROLE_TOTAL;
        reading->optional = tally->whole || tally->seconds < minor;
    }

    double total = breakdown_total(breakdown, wall), rest = total - breakdown_accounted(breakdown);
    if (rest >= -ROUNDING_SHARE * total) {
        Reading *reading = readings_add(readings, SOURCE_PHASE, NULL, "unaccounted",
                                        rest > 1e-9 * total ? rest : 0, UNIT_SECONDS);
        reading->role = ROLE_SHOWN;
        reading->optional = true;
    }
}

/* `same_as` names a phase, a table with rows of the same names, or one row of a table. */
static const Tally *first_source(const Breakdown *breakdown, const Tally *second)
{
    const char *same_as = second->phase->same_as;
    g_autofree char *name = name_of(same_as, second->row);
    const Tally *named = g_hash_table_lookup(breakdown->by_name, name);
    if (named || second->row)
        return named;
    FOR_EACH (const Tally, tally, breakdown->tallies) {
        if (g_strcmp0(tally->row, same_as) == 0)
            return tally;
    }
    return NULL;
}

static bool agree(const Tally *first, const Tally *second)
{
    double allowed = second->phase->tolerance * fmax(first->seconds, second->seconds);
    return fabs(first->seconds - second->seconds) <=
           fmax(allowed, first->precision + second->precision);
}

Facts *breakdown_cross_check(const Breakdown *breakdown)
{
    Facts *disagreements = facts_new();
    FOR_EACH (const Tally, second, breakdown->tallies) {
        const Phase *phase = second->phase;
        if (!phase->same_as || second->whole || disagreements->len >= MOST_DISAGREEMENTS)
            continue;
        const Tally *first = first_source(breakdown, second);
        g_autofree char *name = name_of(phase->name, second->row);
        if (first && !agree(first, second))
            facts_printf(disagreements, name,
                         "two sources of one phase disagree by more than %g%%: `%s` is %.4g s and "
                         "`%s` is %.4g s",
                         100 * phase->tolerance, phase->same_as, first->seconds, name,
                         second->seconds);
        else if (!first && !second->row && second->seconds >= MINOR_SECONDS)
            facts_printf(disagreements, name,
                         "`%s` is %.4g s, but the log has no `%s` to check it against", name,
                         second->seconds, phase->same_as);
    }
    return disagreements;
}
