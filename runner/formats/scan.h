/* Finding a harness's results among whatever else a program printed. */
#pragma once

#include "runner/formats/sheet.h"

/* A reader gets decoded text, which it may cut up. What is not its own it passes over. */
typedef bool TextReader(char *text, Sheet *sheet, GError **error);
typedef bool DocumentReader(const cJSON *document, Sheet *sheet, GError **error);
typedef bool RecordReader(const Facts *record, Sheet *sheet, GError **error);

/* Each JSON object, or array of objects, that starts a line. The NaN and Infinity that harnesses
 * write, though JSON has neither, arrive as null. */
bool scan_json(const char *text, DocumentReader *read, Sheet *sheet, GError **error);

/* Each row below a header that has `column`, as its cells that are not blank, by column name. */
bool scan_csv(char *text, const char *column, RecordReader *read, Sheet *sheet, GError **error);

/* Cuts off the next line, without the spaces around it. NULL at the end. */
char *scan_line(char **rest);

/* The number that the whole of `text` spells, else NaN. `text` may be NULL. */
double scan_number(const char *text);

/* A JSON number, or a string that spells one; else NaN. */
double scan_json_number(const cJSON *value);

/* Adds a parameter, spelled the same whichever version or output mode wrote it: true is 1, 2.0 is
 * 2, and None is left out. Fails beyond MOST_PARAMETERS. */
bool parameters_add(Facts *parameters, const char *name, const char *value, GError **error);

/* The same for each member of a JSON object that is no array or object. */
bool parameters_add_members(Facts *parameters, const cJSON *object, GError **error);
