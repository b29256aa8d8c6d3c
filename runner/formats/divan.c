/* The tree that divan prints under `cargo bench`. A case is named by its path, as divan's own
 * filter takes it: lexer::words::10.
 *
 *     lexer     fastest  │ slowest  │ median   │ mean     │ samples │ iters
 *     ╰─ words           │          │          │          │         │
 *        ╰─ 10  163.2 ns │ 191.7 ns │ 164.5 ns │ 166.1 ns │ 100     │ 3200
 */
#include "runner/formats/readers.h"
#include "util/list.h"
#include "util/text.h"

#define HEADER "^(\\S+) +fastest +│ slowest +│ median +│ mean\\b"
#define BRANCH "^((?:│  |   ){0,32})[├╰]─ (.*)"
#define TIME " +(\\d[\\d.]*) (\\S+) *"
#define TIMED "^(.*?\\S)" TIME "│" TIME "│" TIME "│" TIME
#define GROUP "^(.*?\\S) +│ +│"
#define INDENT 3

enum { NAME = 1, MEDIAN = 6, MEAN = 8 }; /* groups of TIMED, each before that of its unit */

typedef struct {
    Sheet *sheet;
    GRegex *timed, *group;
    GPtrArray *path; /* empty until a header is met */
} Reader;

static double seconds_of(char *const *time)
{
    return unit_convert(unit_parse(time[1]), scan_number(time[0]));
}

static void descend(Reader *reader, guint depth, const char *name)
{
    g_ptr_array_set_size(reader->path, (int)MIN(depth, reader->path->len));
    g_ptr_array_add(reader->path, g_strdup(name));
}

static void read_branch(Reader *reader, guint depth, const char *text)
{
    g_auto(GStrv) timed = regex_groups(reader->timed, text),
                  group = regex_groups(reader->group, text);
    if (!timed && !group) {
        sheet_pass_over(reader->sheet, text);
        return;
    }
    descend(reader, depth, (timed ? timed : group)[NAME]);
    if (!timed)
        return;
    g_autofree char *name = list_join(reader->path, "::");
    sheet_begin(reader->sheet, (Case){name, .origin = ORIGIN_UNIQUE});
    if (unit_is_time(timed[MEDIAN + 1]))
        sheet_add(reader->sheet, (Measure){"time", UNIT_SECONDS, .mean = seconds_of(timed + MEAN)},
                  seconds_of(timed + MEDIAN));
}

bool read_divan(char *text, Sheet *sheet, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GRegex) header = g_regex_new(HEADER, 0, 0, NULL);
    g_autoptr(GRegex) branch = g_regex_new(BRANCH, 0, 0, NULL);
    g_autoptr(GRegex) timed = g_regex_new(TIMED, 0, 0, NULL);
    g_autoptr(GRegex) group = g_regex_new(GROUP, 0, 0, NULL);
    g_autoptr(GPtrArray) path = g_ptr_array_new_with_free_func(g_free);
    Reader reader = {sheet, timed, group, path};
    for (const char *line; !sheet_full(sheet) && (line = strsep(&text, "\n"));) {
        g_auto(GStrv) root = regex_groups(header, line),
                      twig = path->len ? regex_groups(branch, line) : NULL;
        if (root)
            descend(&reader, 0, root[1]);
        else if (twig)
            read_branch(&reader, 1 + g_utf8_strlen(twig[1], -1) / INDENT, twig[2]);
    }
    return true;
}
