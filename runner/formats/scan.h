/* Finding a harness's results among whatever else a program printed. */
#pragma once

#include "runner/formats/parameters.h"
#include "runner/formats/sheet.h"

/* A reader gets decoded text, which it may cut up. What is not its own it passes over. */
typedef bool TextReader(char *text, Sheet *sheet, GError **error);
typedef bool DocumentReader(const cJSON *document, void *data, GError **error);

/* Each JSON object, or array of objects, that starts a line or follows dots. The NaN and Infinity
 * that harnesses write, though JSON has neither, arrive as strings. It stops once `sheet` is full.
 */
bool scan_json(const char *text, DocumentReader *read, void *data, Sheet *sheet, GError **error);

/* Each CSV row below a header that has some of the `wanted` columns, in any case of letters. It is
 * read as an object with a string for each column. */
bool scan_table(char *text, char *const *wanted, DocumentReader *read, void *data, Sheet *sheet,
                GError **error);

/* The cells of the first line that has several, or NULL. */
GStrv scan_first_row(const char *text);

/* What a config's pattern captured, without the spaces around it. */
typedef struct {
    const char *value;
    double number;           /* NaN if `value` spells none */
    const char *unit, *name; /* may be NULL */
    size_t indent;           /* the spaces before `name` */
    const char *text;        /* all that is being scanned */
    size_t at;               /* where `value` starts in that */
    bool cut;                /* `value` starts or ends inside a number */
} Match;

/* In `pattern`, {value} stands for a group that takes a whole number. `unit` counts where the text
 * gives none, and may be NULL. */
typedef bool MatchReader(const Match *match, void *data, GError **error);
bool scan_pattern(const char *text, const char *pattern, const char *unit, MatchReader *read,
                  void *data, GError **error);

/* An error that quotes the match's line. */
bool match_fail(const Match *match, const char *cause, GError **error);

/* Fails for a match that is cut. */
bool match_is_whole(const Match *match, GError **error);

/* Cuts off the next line, without the spaces around it. NULL at the end. */
char *scan_line(char **rest);

/* The number that the whole of `text` spells, else NaN. `text` may be NULL. */
double scan_number(const char *text);

/* The same, with commas between thousands allowed. */
double scan_grouped_number(const char *text);

/* A JSON number, or a string that spells one; else NaN. */
double scan_json_number(const cJSON *value);

/* Whether it is a string that scan_json made of a NaN or an infinity. */
bool scan_is_non_finite(const cJSON *value);

const char *scan_json_text(const cJSON *object, const char *member, const char *otherwise);
