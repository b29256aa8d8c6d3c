/* A history as CSV. Columns are found by name, in a header that may have a title above it, and
 * which also tells whether commas, semicolons or tabs divide the cells. */
#include "store/import.h"

#include "gate/history/series.h"
#include "util/lines.h"
#include "util/list.h"
#include "util/timestamp.h"

#include <csv.h>

#define LONGEST_ROW ((size_t)64 << 10)
#define LATEST_HEADER 20 /* a line number */

typedef enum {
    COLUMN_COMMIT,
    COLUMN_TIME,
    COLUMN_NAME,
    COLUMN_VALUE,
    COLUMN_UNIT,
    COLUMN_BETTER, /* the first that may be left out */
    COLUMN_MACHINE,
    COLUMN_TIMER,
    COLUMN_GATE,
    COLUMN_BRANCH,
    COLUMN_SUBJECT,
    COLUMN_PROJECT,
    COLUMN_COUNT,
} Column;
static const char *const column_names[] = {"commit", "time",   "name",    "value",
                                           "unit",   "better", "machine", "timer",
                                           "gate",   "branch", "subject", "project"};

typedef struct {
    Import *import;
    struct csv_parser parser;
    GPtrArray *cells;
    bool ended;                 /* `cells` is a whole row */
    size_t row_line, row_bytes; /* a quoted cell may run over several lines */
    guint width;                /* of the header; 0 until that is found */
    int places[COLUMN_COUNT];   /* -1 for a column that is left out */
} Reader;

static void add_cell(void *bytes, size_t length, void *data)
{
    Reader *reader = data;
    g_autofree char *text = g_strstrip(g_strndup(length ? bytes : "", length));
    /* An accent is saved as one character or as two, and must not split a series. */
    g_ptr_array_add(reader->cells, g_str_is_ascii(text)
                                       ? g_steal_pointer(&text)
                                       : g_utf8_normalize(text, -1, G_NORMALIZE_NFC));
}

static void end_row(int terminator G_GNUC_UNUSED, void *data)
{
    ((Reader *)data)->ended = true;
}

static void start_row(Reader *reader)
{
    g_ptr_array_set_size(reader->cells, 0);
    reader->ended = false;
    reader->row_bytes = 0;
}

static void feed(Reader *reader, const char *line)
{
    csv_parse(&reader->parser, line, strlen(line), add_cell, end_row, reader);
    csv_parse(&reader->parser, "\n", 1, add_cell, end_row, reader);
}

static bool find_columns(Reader *reader)
{
    for (Column column = 0; column < COLUMN_COUNT; column++) {
        int place = (int)reader->cells->len - 1;
        while (place >= 0 && g_ascii_strcasecmp(reader->cells->pdata[place], column_names[column]))
            place--;
        if (place < 0 && column < COLUMN_BETTER)
            return false;
        reader->places[column] = place;
    }
    return true;
}

static void try_header(Reader *reader, const char *line)
{
    for (const char *delimiter = ",;\t"; *delimiter && !reader->width; delimiter++) {
        csv_set_delim(&reader->parser, *delimiter);
        feed(reader, line);
        csv_fini(&reader->parser, NULL, NULL, NULL);
        reader->width = find_columns(reader) ? reader->cells->len : 0;
        start_row(reader);
    }
}

/* Without the apostrophe by which `history --csv` keeps a text from being taken for a formula. */
static const char *cell(const Reader *reader, Column column)
{
    const char *text =
        reader->places[column] < 0 ? "" : reader->cells->pdata[reader->places[column]];
    return text + (text[0] == '\'' && text[1] && strchr("=+-@", text[1]));
}

static bool is_blank(const GPtrArray *cells)
{
    FOR_EACH (const char, text, cells) {
        if (*text)
            return false;
    }
    return true;
}

static bool read_value(const char *text, double *value, GError **error)
{
    char *end;
    *value = g_ascii_strtod(text, &end);
    return (end > text && !*end) ||
           fail(error, "the value `%s` is not a number such as 1234.5 or 1.2e-6", text);
}

static bool read_direction(const char *text, Better *better, GError **error)
{
    int named = strv_find(better_names, text);
    if (named >= 0)
        *better = named;
    return named >= 0 || !*text ||
           fail(error, "`better` must be `lower` or `higher`, not `%s`", text);
}

static bool read_row(Reader *reader, GError **error)
{
    if (is_blank(reader->cells))
        return true;
    if (reader->cells->len != reader->width)
        return fail(error, "the row has %u cells, but the header has %u", reader->cells->len,
                    reader->width);
    if (g_ascii_strcasecmp(cell(reader, COLUMN_COMMIT), column_names[COLUMN_COMMIT]) == 0)
        return true; /* the header again, where files were joined */
    if (!*cell(reader, COLUMN_NAME))
        return fail(error, "the name is empty");

    Revision revision = {.commit = (char *)cell(reader, COLUMN_COMMIT)};
    if (*cell(reader, COLUMN_SUBJECT))
        revision.subject = (char *)cell(reader, COLUMN_SUBJECT);
    Unit unit = unit_parse(cell(reader, COLUMN_UNIT));
    Observation observation = {.revision = &revision,
                               .branch = cell(reader, COLUMN_BRANCH),
                               .project = cell(reader, COLUMN_PROJECT),
                               .id = cell(reader, COLUMN_NAME),
                               .unit = unit.name,
                               .machine = cell(reader, COLUMN_MACHINE),
                               .timer = cell(reader, COLUMN_TIMER),
                               .gate = cell(reader, COLUMN_GATE),
                               .better = unit.better};
    if (!commit_id_check(revision.commit, error) ||
        !timestamp_parse(cell(reader, COLUMN_TIME), &revision.time, error) ||
        !read_value(cell(reader, COLUMN_VALUE), &observation.value, error) ||
        !read_direction(cell(reader, COLUMN_BETTER), &observation.better, error))
        return false;
    observation.value *= unit.scale;
    return import_observation(reader->import, observation, error);
}

static bool lack_header(const char *path, GError **error)
{
    return fail(error,
                "%s: line 1: expected a header with the columns commit, time, name, value "
                "and unit",
                path);
}

static bool read_line(const char *path, size_t number, const char *line, void *data, GError **error)
{
    Reader *reader = data;
    if (!reader->width) {
        try_header(reader, line);
        return reader->width || number < LATEST_HEADER || lack_header(path, error);
    }
    if (reader->row_bytes == 0)
        reader->row_line = number;
    reader->row_bytes += strlen(line) + 1;
    if (reader->row_bytes > LONGEST_ROW)
        return fail(error, "%s: line %zu: the row is over the limit of %zu KiB; is a quote open?",
                    path, reader->row_line, LONGEST_ROW >> 10);
    feed(reader, line);
    if (!reader->ended)
        return true;
    bool read = read_row(reader, error);
    start_row(reader);
    return read || fail_within(error, "%s: line %zu: ", path, reader->row_line);
}

bool import_history_csv(Import *import, const char *path, GError **error)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    Reader reader = {import, .cells = cells};
    csv_init(&reader.parser, CSV_REPALL_NL);
    bool read = lines_read(path, read_line, &reader, error);
    csv_free(&reader.parser);
    if (read && reader.row_bytes > 0)
        return fail(error, "%s: line %zu: a quote is never closed", path, reader.row_line);
    return read && (reader.width || lack_header(path, error));
}
