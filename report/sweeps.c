#include "report/sweeps.h"

#include "util/list.h"
#include "util/text.h"

#define FEWEST_SIZES 3
#define MOST_SIZES 12
#define LONGEST_NAME 400

/* Splitting a name by this gives text, key, number, text, key, number, …, text. */
#define SIZE "(?<=[/,\\[])(\\w+[=:]|)(\\d+(?:[.x]\\d+)*)(?=[/,:\\]])"
enum { PIECE_TEXT, PIECE_KEY, PIECE_NUMBER, PIECE_KINDS };

typedef struct {
    Row *row;
    GStrv pieces;
} Member;

static void member_free(void *data)
{
    g_strfreev(((Member *)data)->pieces);
    g_free(data);
}

static void sweep_clear(void *data)
{
    Sweep *sweep = data;
    g_free(sweep->title);
    g_ptr_array_unref(sweep->rows);
    g_ptr_array_unref(sweep->sizes);
}

static void sweep_release(void *sweep)
{
    g_rc_box_release_full(sweep, sweep_clear);
}

static int smallest_first(const void *first, const void *second)
{
    char **a = (*(Member *const *)first)->pieces, **b = (*(Member *const *)second)->pieces;
    for (; *a && g_str_equal(*a, *b); a++)
        b++;
    return *a ? ORDER(g_ascii_strtod(*a, NULL), g_ascii_strtod(*b, NULL)) : 0;
}

static bool varies(const GPtrArray *members, size_t piece)
{
    const Member *first = members->pdata[0];
    FOR_EACH (const Member, member, members) {
        if (g_strcmp0(member->pieces[piece], first->pieces[piece]) != 0)
            return true;
    }
    return false;
}

static char *size_of(const Member *member, const GPtrArray *members)
{
    GString *size = g_string_new(NULL);
    for (size_t i = 0; member->pieces[i]; i++) {
        if (varies(members, i))
            text_add(size, ",", "%s%s", member->pieces[i - 1], member->pieces[i]);
    }
    return g_string_free(size, FALSE);
}

static void add_sweep(GHashTable *by_row, GPtrArray *members)
{
    g_ptr_array_sort(members, smallest_first);
    GString *title = g_string_new(NULL);
    const Member *first = members->pdata[0];
    for (size_t i = 0; first->pieces[i]; i++)
        g_string_append(title, varies(members, i) ? "*" : first->pieces[i]);

    Sweep *sweep = g_rc_box_new(Sweep);
    *sweep = (Sweep){g_string_free(title, FALSE), g_ptr_array_new(),
                     g_ptr_array_new_with_free_func(g_free)};
    FOR_EACH (const Member, member, members) {
        g_ptr_array_add(sweep->rows, member->row);
        g_ptr_array_add(sweep->sizes, size_of(member, members));
        g_hash_table_insert(by_row, member->row, g_rc_box_acquire(sweep));
    }
    sweep_release(sweep);
}

/* What the names of a sweep have in common. */
static char *pattern_of(const void *member)
{
    char *const *pieces = ((const Member *)member)->pieces;
    GString *pattern = g_string_new(NULL);
    for (size_t i = 0; pieces[i]; i++)
        g_string_append_printf(pattern, "%s\n", i % PIECE_KINDS == PIECE_NUMBER ? "" : pieces[i]);
    return g_string_free(pattern, FALSE);
}

GHashTable *sweeps_index(const GPtrArray *rows)
{
    g_autoptr(GRegex) size = g_regex_new(SIZE, 0, 0, NULL);
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(member_free);
    FOR_EACH (Row, row, rows) {
        if (!row->metric->gated || row->whole)
            continue;
        g_autofree char *inert = text_inert(row->name), *name = text_shorten(inert, LONGEST_NAME);
        Member member = {row, g_regex_split(size, name, 0)};
        g_ptr_array_add(all, g_memdup2(&member, sizeof member));
    }
    GHashTable *by_row = g_hash_table_new_full(NULL, NULL, NULL, sweep_release);
    g_autoptr(GPtrArray) groups = list_group(all, pattern_of);
    FOR_EACH (GPtrArray, members, groups) {
        if (members->len >= FEWEST_SIZES && members->len <= MOST_SIZES)
            add_sweep(by_row, members);
    }
    return by_row;
}
