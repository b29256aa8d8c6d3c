#include "gate/verdict/amounts.h"

#include "gate/model/aliases.h"
#include "util/list.h"

#include <math.h>

bool amount_parse(const char *text, AmountKind kind, Amount *amount)
{
    if (kind == AMOUNT_THRESHOLD && g_str_equal(text, AMOUNT_OFF)) {
        *amount = (Amount){INFINITY, true, unit_parse("%")};
        return true;
    }
    char *unit;
    double number = g_ascii_strtod(text, &unit);
    *amount = (Amount){NAN, .unit = unit_parse(unit)};
    if (unit == text)
        return kind == AMOUNT_THRESHOLD && !*text;
    amount->relative = kind == AMOUNT_THRESHOLD && g_str_equal(amount->unit.name, "%");
    amount->size = amount->relative ? number / 100 : unit_convert(amount->unit, number);
    return isfinite(amount->size) && !g_ascii_isdigit(*amount->unit.name) && !strpbrk(unit, ",.") &&
           (number >= 0 || kind == AMOUNT_LIMIT);
}

bool amount_at_most(const Amount *a, const Amount *b)
{
    return a->size <= b->size && a->relative == b->relative &&
           (a->relative || g_str_equal(a->unit.name, b->unit.name));
}

static bool names(const char *glob, const Facts *aliases, const char *id)
{
    if (metric_id_matches_one(id, glob))
        return true;
    g_autofree char *former = aliases_undo(aliases, id);
    return !g_str_equal(former, id) && metric_id_matches_one(former, glob);
}

bool amount_applies(const Fact *entry, AmountKind kind, const Facts *aliases, const Metric *metric,
                    Amount *amount)
{
    bool named = names(entry->name, aliases, metric->id) ||
                 (metric->former_id && names(entry->name, aliases, metric->former_id));
    if (!named || !amount_parse(entry->value, kind, amount))
        return false;
    bool zero = amount->size == 0 && !*amount->unit.name; /* the same in every unit */
    return isnan(amount->size) || amount->relative || zero ||
           g_str_equal(amount->unit.name, metric->unit);
}

/* A bare measure or benchmark stands for many cases, as a glob does. */
static bool spells_out_case(const char *entry, const Metric *metric)
{
    return !strpbrk(entry, "*?") && !g_str_equal(entry, metric_measure(metric)) &&
           g_strcmp0(entry, metric->benchmark) != 0;
}

const Fact *amounts_find(const Facts *map, AmountKind kind, const Facts *aliases,
                         const Metric *metric, Amount *amount)
{
    const Fact *found = NULL;
    size_t highest = 0;
    FOR_EACH (const Fact, entry, map) {
        size_t rank = strlen(entry->name) + (spells_out_case(entry->name, metric) ? G_MAXINT : 0);
        Amount candidate;
        if (rank > highest && amount_applies(entry, kind, aliases, metric, &candidate)) {
            highest = rank;
            found = entry;
            *amount = candidate;
        }
    }
    return found;
}
