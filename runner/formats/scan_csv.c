/* libcsv is given one line at a time, since log lines may come before, between and after the rows,
 * and a quote in one of them must not swallow the rest. */
#include "runner/formats/scan.h"
#include "util/list.h"

#include <csv.h>

#define MOST_COLUMNS 1000

typedef struct {
    GPtrArray *columns; /* NULL until a header is met */
    char delimiter;
} Header;

static void add_cell(void *bytes, size_t length, void *data)
{
    GPtrArray *cells = data;
    if (cells->len <= MOST_COLUMNS)
        g_ptr_array_add(cells, g_strndup(length ? bytes : "", length));
}

static GPtrArray *split(const char *line, char delimiter)
{
    GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, delimiter);
    csv_set_blk_size(&parser, strlen(line) + 1);
    csv_parse(&parser, line, strlen(line), add_cell, NULL, cells);
    csv_fini(&parser, add_cell, NULL, cells);
    csv_free(&parser);
    return cells;
}

static bool take_header(Header *header, const char *line, const char *column)
{
    g_autofree char *names = strcasestr(line, column) ? g_ascii_strdown(line, -1) : NULL;
    for (const char *delimiter = ",;\t"; names && *delimiter; delimiter++) {
        g_autoptr(GPtrArray) cells = split(names, *delimiter);
        if (cells->len > 1 && g_ptr_array_find_with_equal_func(cells, column, g_str_equal, NULL)) {
            g_clear_pointer(&header->columns, g_ptr_array_unref);
            *header = (Header){g_steal_pointer(&cells), *delimiter};
            return true;
        }
    }
    return false;
}

/* A log line may hold commas too, but a row of the wrong length still starts with one word. */
static bool is_row(const GPtrArray *cells, const Header *header)
{
    return cells->len == header->columns->len ||
           (cells->len > 2 && !strpbrk(cells->pdata[0], " :["));
}

static Facts *record_of(const GPtrArray *cells, const Header *header, GError **error)
{
    if (header->columns->len > MOST_COLUMNS) {
        fail(error, "the header has more than the limit of %d columns", MOST_COLUMNS);
        return NULL;
    }
    if (cells->len != header->columns->len) {
        fail(error, "the row has %u values but the header names %u columns, so they do not line up",
             cells->len, header->columns->len);
        return NULL;
    }
    g_autoptr(Facts) record = facts_new();
    for (guint i = 0; i < cells->len; i++) {
        if (!parameters_add(record, header->columns->pdata[i], cells->pdata[i], error))
            return NULL;
    }
    return g_steal_pointer(&record);
}

bool scan_csv(char *text, const char *column, RecordReader *read, Sheet *sheet, const void *data,
              GError **error)
{
    Header header = {0};
    bool fine = true;
    size_t number = 0;
    for (const char *line; fine && !sheet_full(sheet) && (line = strsep(&text, "\n"));) {
        number++;
        if (take_header(&header, line, column) || !header.columns || !line[strspn(line, " \t,;\"")])
            continue;
        g_autoptr(GPtrArray) cells = split(line, header.delimiter);
        if (!is_row(cells, &header))
            continue;
        g_autoptr(Facts) record = record_of(cells, &header, error);
        fine = record && read(record, sheet, data, error);
    }
    g_clear_pointer(&header.columns, g_ptr_array_unref);
    return fine || fail_within(error, "line %zu: ", number);
}
