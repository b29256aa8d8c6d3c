/* libcsv is given one line at a time, since log lines may come before, between and after the rows,
 * and a quote in one of them must not swallow the rest. */
#include "runner/formats/scan.h"
#include "util/list.h"

#include <csv.h>
#include <math.h>

#define MOST_COLUMNS 1000
#define DELIMITERS ",;\t"

typedef struct {
    GPtrArray *columns; /* NULL until a header is met */
    char delimiter;
    guint wanted; /* how many of the wanted columns it has */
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

GStrv scan_first_row(const char *text)
{
    const char *delimiter = strpbrk(text, DELIMITERS);
    if (!delimiter)
        return NULL;
    const char *end = memrchr(text, '\n', delimiter - text), *start = end ? end + 1 : text;
    g_autofree char *line = g_strndup(start, strcspn(start, "\n"));
    GPtrArray *cells = split(line, *delimiter);
    g_ptr_array_add(cells, NULL);
    return (GStrv)g_ptr_array_free(cells, FALSE);
}

static gboolean same_name(const void *a, const void *b)
{
    return g_ascii_strcasecmp(a, b) == 0;
}

/* A line is a header if it has a wanted column. To replace an earlier header it needs as many of
 * them, so that a row whose cell happens to be a column's name stays a row. */
static bool take_header(Header *header, const char *line, char *const *wanted)
{
    guint mentioned = 0, least = MAX(header->wanted, 1);
    FOR_EACH_TEXT (column, wanted)
        mentioned += strcasestr(line, column) != NULL;
    bool taken = false;
    for (const char *delimiter = DELIMITERS; mentioned >= least && *delimiter; delimiter++) {
        g_autoptr(GPtrArray) cells = split(line, *delimiter);
        guint count = 0;
        FOR_EACH_TEXT (column, wanted)
            count += g_ptr_array_find_with_equal_func(cells, column, same_name, NULL);
        if (count < least)
            continue;
        g_clear_pointer(&header->columns, g_ptr_array_unref);
        *header = (Header){g_steal_pointer(&cells), *delimiter, count};
        least = count + 1;
        taken = true;
    }
    return taken;
}

/* Tells a row from a log line, which may hold commas too. A line of the wrong length is taken for a
 * faulty row if it starts with a number or a single word. */
static bool is_row(const GPtrArray *cells, const Header *header)
{
    const char *first = cells->pdata[0];
    if (cells->len > 1 && !isnan(scan_number(first)))
        return true;
    return (cells->len == header->columns->len && (cells->len > 1 || !strchr(first, ' '))) ||
           (cells->len > 2 && !strpbrk(first, " :["));
}

/* For a line that is_row turns down: it has a number for a cell, and does not start as logs do. */
static bool resembles_row(const GPtrArray *cells)
{
    bool number = false;
    FOR_EACH (const char, cell, cells)
        number = number || !isnan(scan_number(cell));
    return number && !strpbrk(cells->pdata[0], ":[");
}

static bool has_odd_quotes(const char *line)
{
    bool odd = false;
    for (; *line; line++)
        odd ^= *line == '"';
    return odd;
}

/* `broken` says that a quoted cell begins or ends on another line. */
static bool check_row(const GPtrArray *cells, const Header *header, bool broken, GError **error)
{
    if (broken)
        return fail(error, "a quoted cell spans several lines; keep each row on one");
    if (header->columns->len > MOST_COLUMNS)
        return fail(error, "the header has more than the limit of %d columns", MOST_COLUMNS);
    return cells->len == header->columns->len ||
           fail(error,
                "the row has %u values but the header names %u columns, so they do not line up",
                cells->len, header->columns->len);
}

static bool read_row(const GPtrArray *cells, const Header *header, DocumentReader *read, void *data,
                     GError **error)
{
    g_autoptr(cJSON) row = cJSON_CreateObject();
    for (guint i = 0; i < cells->len; i++)
        cJSON_AddItemToObjectCS(row, header->columns->pdata[i],
                                cJSON_CreateString(cells->pdata[i]));
    return read(row, data, error);
}

bool scan_table(char *text, char *const *wanted, DocumentReader *read, void *data, Sheet *sheet,
                GError **error)
{
    Header header = {0};
    bool fine = true, quote_open = false;
    size_t number = 0;
    for (const char *line; fine && !sheet_full(sheet) && (line = strsep(&text, "\n"));) {
        number++;
        if (take_header(&header, line, wanted) || !header.columns ||
            !line[strspn(line, " \"" DELIMITERS)])
            continue;
        g_autoptr(GPtrArray) cells = split(line, header.delimiter);
        bool row = is_row(cells, &header), odd = has_odd_quotes(line);
        bool broken = odd && (quote_open || cells->len < header.columns->len);
        fine = !row || (check_row(cells, &header, broken, error) &&
                        read_row(cells, &header, read, data, error));
        if (!row && resembles_row(cells))
            sheet_pass_over(sheet, line);
        quote_open = !row && (quote_open || odd);
    }
    g_clear_pointer(&header.columns, g_ptr_array_unref);
    return fine || fail_within(error, "line %zu: ", number);
}
