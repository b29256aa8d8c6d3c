/* Thresholds and limits as a config gives them: a map from globs to amounts such as "2%", "2ms" and
 * "900 tok/s". An amount with a unit applies only to the metrics of that unit. Of the entries
 * that apply to a metric, one that spells out its case counts, and else the longest. */
#pragma once

#include "gate/model/metric.h"

/* The threshold of a metric that is only shown, which is an infinite one. */
#define AMOUNT_OFF "off"

typedef enum {
    AMOUNT_THRESHOLD, /* a percentage is of base, and an empty text leaves the usual threshold */
    AMOUNT_LIMIT,     /* a percentage is a value of a metric whose unit is % */
} AmountKind;

typedef struct {
    double size; /* a fraction if relative, else in `unit`; NaN for the usual threshold */
    bool relative;
    Unit unit;
} Amount;

/* False if the text is no amount of that kind. */
bool amount_parse(const char *text, AmountKind kind, Amount *amount);

/* Whether `a` can be seen to be at most `b`. */
bool amount_at_most(const Amount *a, const Amount *b);

/* Whether one entry of such a map applies to the metric, by its id or by the one that it had before
 * `aliases`, which may be NULL. If so, `amount` is set. */
bool amount_applies(const Fact *entry, AmountKind kind, const Facts *aliases, const Metric *metric,
                    Amount *amount);

/* The entry that counts, with its `amount`, or NULL. `map` may be NULL. */
const Fact *amounts_find(const Facts *map, AmountKind kind, const Facts *aliases,
                         const Metric *metric, Amount *amount);
