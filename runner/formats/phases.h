/* The durations that one run printed, by phase.
 *
 * A pattern that captures `name` reads a table, and each name is a row of it. Tables do not add up:
 * an indented row is part of another, and one called "total" is the whole. Programs also leave out
 * their short rows, so a row that is absent says nothing. */
#pragma once

#include "config/config.h"

bool phase_reads_table(const Phase *phase);

typedef struct Breakdown Breakdown;

Breakdown *breakdown_new(void);
void breakdown_free(Breakdown *breakdown);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Breakdown, breakdown_free)

/* Adds up the matches of one pattern in decoded text. `phase` must outlive the breakdown. Base's
 * wording of a phase comes after head's, and adds only the rows that are still missing. */
bool breakdown_scan(Breakdown *breakdown, const Phase *phase, const char *text, GError **error);

bool breakdown_has(const Breakdown *breakdown, const Phase *phase);

/* How many matches have been added up. */
guint breakdown_matches(const Breakdown *breakdown);

/* The longest phase that is called "total", else `wall`, which may be NaN. */
double breakdown_total(const Breakdown *breakdown, double wall);

/* The sum of the phases that are neither a total, nor nested, nor a second source. */
double breakdown_accounted(const Breakdown *breakdown);

/* A reading for each phase, and one for the rest of the total unless the phases overlap. */
void breakdown_add_readings(const Breakdown *breakdown, double wall, Readings *readings);

/* A sentence for each phase whose second source disagrees with it, by the second's name. */
Facts *breakdown_cross_check(const Breakdown *breakdown);
