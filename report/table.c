#include "report/table.h"

#include "util/list.h"
#include "util/text.h"

#define GUTTER 2

static const char *const escapes[] = {
    [TINT_NONE] = "",        [TINT_DIM] = "\033[2m",    [TINT_BOLD] = "\033[1m",
    [TINT_RED] = "\033[31m", [TINT_GREEN] = "\033[32m", [TINT_YELLOW] = "\033[33m",
};

typedef struct {
    Tint tint;
    GStrv cells; /* NULL for a remark */
    char *remark;
} Line;

struct Table {
    char *alignment;
    int *widths;
    bool colour;
    GPtrArray *lines;
};

static void line_free(void *data)
{
    Line *line = data;
    g_strfreev(line->cells);
    g_free(line->remark);
    g_free(line);
}

Table *table_new(const char *alignment, bool colour)
{
    Table *table = g_new(Table, 1);
    *table = (Table){g_strdup(alignment), g_new0(int, strlen(alignment)), colour,
                     g_ptr_array_new_with_free_func(line_free)};
    return table;
}

void table_free(Table *table)
{
    g_free(table->alignment);
    g_free(table->widths);
    g_ptr_array_unref(table->lines);
    g_free(table);
}

static int width_of(const char *text)
{
    int width = 0;
    for (const char *c = text; *c; c = g_utf8_next_char(c)) {
        gunichar character = g_utf8_get_char(c);
        width += g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
    }
    return width;
}

void table_add(Table *table, Tint tint, const char *const *cells)
{
    Line *line = g_new0(Line, 1);
    line->tint = tint;
    line->cells = g_new0(char *, strlen(table->alignment) + 1);
    for (size_t i = 0; table->alignment[i]; i++) {
        line->cells[i] = text_inert(cells[i] ? cells[i] : "");
        table->widths[i] = MAX(table->widths[i], width_of(line->cells[i]));
    }
    g_ptr_array_add(table->lines, line);
}

void table_take(Table *table, Tint tint, char **cells)
{
    table_add(table, tint, (const char *const *)cells);
    while (*cells)
        g_free(*cells++);
}

void table_add_remark(Table *table, const char *text)
{
    Line line = {TINT_DIM, NULL, g_strconcat("    ", text, NULL)};
    g_ptr_array_add(table->lines, g_memdup2(&line, sizeof line));
}

static char *align(const Table *table, GStrv cells)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; cells[i]; i++) {
        int padding = table->widths[i] - width_of(cells[i]);
        bool right = table->alignment[i] == 'r';
        g_string_append_printf(text, "%*s%s%*s", right ? padding : 0, "", cells[i],
                               (right ? 0 : padding) + GUTTER, "");
    }
    return g_strchomp(g_string_free(text, FALSE));
}

void table_render(const Table *table, GString *out)
{
    FOR_EACH (const Line, line, table->lines) {
        g_autofree char *text = line->cells ? align(table, line->cells) : g_strdup(line->remark);
        line_append(out, table->colour ? line->tint : TINT_NONE, "%s", text);
    }
}

void line_append(GString *out, Tint tint, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *inert = text_inert(text);
    g_string_append_printf(out, "%s%s%s\n", escapes[tint], inert, tint ? "\033[0m" : "");
}
