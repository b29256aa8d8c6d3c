/* Aligned columns for a terminal or a log. Cells are made inert, so they may hold users' text. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum { TINT_NONE, TINT_DIM, TINT_BOLD, TINT_RED, TINT_GREEN, TINT_YELLOW } Tint;

typedef struct Table Table;

/* `alignment` has a letter for each column: l or r. */
Table *table_new(const char *alignment, bool colour);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* One cell for each column. */
void table_add(Table *table, Tint tint, const char *const *cells);

/* As table_add, but frees the cells, which end at NULL. */
void table_take(Table *table, Tint tint, char **cells);

/* A line above the next rows, outside the columns. */
void table_add_title(Table *table, const char *text);

/* An indented line under the last row, outside the columns. */
void table_add_remark(Table *table, const char *text);

/* Nothing is cut. In a terminal, a first cell that leaves the others no room gets a line of its
 * own. */
void table_render(const Table *table, GString *out);

/* Appends one inert line. */
void line_append(GString *out, Tint tint, const char *format, ...) G_GNUC_PRINTF(3, 4);
