#include "report/table.h"

#include "util/list.h"
#include "util/text.h"

#include <sys/ioctl.h>
#include <unistd.h>

#define GUTTER 2

/* The first column holds names. In a pipe it grows to this width, and a longer name pushes only
 * its own row's figures to the right. */
#define WIDEST_PIPED_NAME 120

/* In a narrow terminal, a name of up to SHORT_NAME columns stays on its row. To make room for it,
 * the part of the last cell beyond WORD_WIDTH may wrap. */
#define SHORT_NAME 16
#define WORD_WIDTH 12

static const char *const escapes[] = {
    [TINT_NONE] = "",        [TINT_DIM] = "\033[2m",    [TINT_BOLD] = "\033[1m",
    [TINT_RED] = "\033[31m", [TINT_GREEN] = "\033[32m", [TINT_YELLOW] = "\033[33m",
};

typedef struct {
    Tint tint;
    GStrv cells; /* NULL for a title or a remark */
    char *text;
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
    g_free(line->text);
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

void table_add_title(Table *table, const char *text)
{
    Line line = {TINT_BOLD, NULL, g_strdup(text)};
    g_ptr_array_add(table->lines, g_memdup2(&line, sizeof line));
}

void table_add_remark(Table *table, const char *text)
{
    Line line = {TINT_DIM, NULL, g_strconcat("    ", text, NULL)};
    g_ptr_array_add(table->lines, g_memdup2(&line, sizeof line));
}

/* 0 unless standard output is a terminal. */
static int terminal_width(void)
{
    struct winsize window;
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 ? window.ws_col : 0;
}

/* How wide the first column may be, beside the others. */
static int name_room(const Table *table, int terminal)
{
    int room = terminal, overhang = 0;
    for (size_t i = 1; table->alignment[i]; i++) {
        room -= table->widths[i] + GUTTER;
        overhang = MAX(table->widths[i] - WORD_WIDTH, 0);
    }
    return MAX(room, MIN(room + overhang, SHORT_NAME));
}

/* The width of the longest first cell that has room. */
static int name_width(const Table *table, int terminal)
{
    int room = terminal ? name_room(table, terminal) : WIDEST_PIPED_NAME, width = 0;
    FOR_EACH (const Line, line, table->lines) {
        if (line->cells && width_of(line->cells[0]) <= room)
            width = MAX(width, width_of(line->cells[0]));
    }
    return width;
}

static char *align(const Table *table, GStrv cells, const char *name, int name_width)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; cells[i]; i++) {
        const char *cell = i ? cells[i] : name;
        int padding = MAX((i ? table->widths[i] : name_width) - width_of(cell), 0);
        bool right = table->alignment[i] == 'r';
        g_string_append_printf(text, "%*s%s%*s", right ? padding : 0, "", cell,
                               (right ? 0 : padding) + GUTTER, "");
    }
    return g_strchomp(g_string_free(text, FALSE));
}

void table_render(const Table *table, GString *out)
{
    int terminal = terminal_width(), width = name_width(table, terminal);
    FOR_EACH (const Line, line, table->lines) {
        Tint tint = table->colour ? line->tint : TINT_NONE;
        bool apart = terminal && line->cells && width_of(line->cells[0]) > width;
        if (apart)
            line_append(out, tint, "%s", line->cells[0]);
        g_autofree char *text = line->cells
                                    ? align(table, line->cells, apart ? "" : line->cells[0], width)
                                    : g_strdup(line->text);
        line_append(out, tint, "%s", text);
    }
}

void line_append(GString *out, Tint tint, const char *format, ...)
{
    g_autofree char *text = FORMATTED(format);
    g_autofree char *inert = text_inert(text);
    g_string_append_printf(out, "%s%s%s\n", escapes[tint], inert, tint ? "\033[0m" : "");
}
