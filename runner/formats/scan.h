/* Finding a harness's results among whatever else a program printed. */
#pragma once

#include "runner/formats/parameters.h"
#include "runner/formats/sheet.h"

/* A reader gets decoded text, which it may cut up. What is not its own it passes over. */
typedef bool TextReader(char *text, Sheet *sheet, GError **error);
typedef bool DocumentReader(const cJSON *document, Sheet *sheet, GError **error);
typedef bool RecordReader(const Facts *record, Sheet *sheet, const void *data, GError **error);

/* Each JSON object, or array of objects, that starts a line. The NaN and Infinity that harnesses
 * write, though JSON has neither, arrive as null. */
bool scan_json(const char *text, DocumentReader *read, Sheet *sheet, GError **error);

/* Each row below a header that has `column`, with its cells as parameters_add gives them. */
bool scan_csv(char *text, const char *column, RecordReader *read, Sheet *sheet, const void *data,
              GError **error);

/* Cuts off the next line, without the spaces around it. NULL at the end. */
char *scan_line(char **rest);

/* The number that the whole of `text` spells, else NaN. `text` may be NULL. */
double scan_number(const char *text);

/* The same, with commas between thousands allowed. */
double scan_grouped_number(const char *text);

/* A JSON number, or a string that spells one; else NaN. */
double scan_json_number(const cJSON *value);

const char *scan_json_text(const cJSON *object, const char *member, const char *otherwise);
