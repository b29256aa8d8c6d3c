/* A sheet collects what a format's reader finds. The reader adds a row for each result that it
 * meets. The sheet then does what all formats need: it tells apart the cases that share a name,
 * takes the median of repetitions, ungates rows of totals, and says which cases it has to drop.
 *
 * Two different cases never get one id. If only their order tells them apart they are refused,
 * since a change of order would compare each with the other. */
#pragma once

#include "runner/formats/formats.h"

/* For formats without repetitions: each measure of the case is given once. */
#define ORIGIN_UNIQUE G_MAXUINT

typedef struct Sheet Sheet;

typedef struct {
    const char *name;        /* empty for the benchmark as a whole */
    const Facts *parameters; /* appended to the name, as far as rows that share it need them */
    const char *family; /* for a name made from parameters: the part that no version can change */
    guint origin;       /* rows with one name, the same parameters and one origin are repetitions */
    const char *former; /* what base's config or an older harness calls it, or NULL */
} Case;

typedef struct {
    const char *name;
    const char *unit;
    Role role;
    Better better; /* overrides the unit's */
    const char *timer;
    double mean; /* where the value is a median that the harness took; may be left out, or NaN */
    double rounding;  /* as in a Reading */
    const char *text; /* what the value was read from, to quote if that is no number */
} Measure;

/* `remarks` is as for format_read. */
Sheet *sheet_new(const HarnessOutput *output, Facts *remarks);
void sheet_free(Sheet *sheet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sheet, sheet_free)

/* Starts a row, to which the next two apply. A sheet that is full ignores all three, and says so
 * when it is finished. */
void sheet_begin(Sheet *sheet, Case given);
void sheet_add(Sheet *sheet, Measure measure, double value);

/* sheet_add for an entry of `metrics`. `unit` is the output's own. It and `text` may be NULL. */
void sheet_add_declared(Sheet *sheet, const MetricSource *source, const char *unit,
                        const char *text, double value);

/* The row's case has no value, even if other repetitions have. `verb` is a constant, and
 * `reason` may be NULL. Always true, so that a reader can return it. */
bool sheet_omit(Sheet *sheet, const char *verb, const char *reason);

/* Adds a sentence to the remarks, with the program's own `words`, which may be empty. */
void sheet_remark(Sheet *sheet, const char *words, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Remarks on a line that looks like a result, but cannot be read as one. */
void sheet_pass_over(Sheet *sheet, const char *line);

/* Says whether the file that has been read had any row. Two files do not repeat each other's cases,
 * unless the benchmark says so. */
bool sheet_end_file(Sheet *sheet);

const HarnessOutput *sheet_output(const Sheet *sheet);
bool sheet_full(const Sheet *sheet);

/* As format_read, but no rows at all is not an error. `remedy` ends the error for twin cases. */
bool sheet_finish(Sheet *sheet, const char *remedy, Readings *readings, GError **error);
