#include "report/digest.h"

#include "gate/verdict/parts.h"
#include "report/names.h"
#include "report/sweeps.h"
#include "util/list.h"
#include "util/text.h"

#define MOST_OTHERS 5
#define MOST_PARTS 3

/* A part that accounts for less of its whole's change is not worth a line. */
#define LEAST_PART 0.1

typedef struct {
    Digest *digest;
    const DigestOptions *options;
    GHashTable *sweeps;
    GHashTable *placed; /* the rows that have a line */
    GHashTable *names;  /* from those of rows and parts to what is shown */
} Editor;

static void line_free(void *data)
{
    DigestLine *line = data;
    g_free(line->name);
    g_free(line->cause);
    g_free(line);
}

/* What a part is called beneath its whole. */
static char *name_as_part(const Row *part)
{
    return part->name + MIN(names_shared_length(part->whole->metric), strlen(part->name));
}

static GHashTable *shorten_names(const GPtrArray *rows, guint longest)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    FOR_EACH (const Row, row, rows) {
        g_ptr_array_add(names, row->name);
        if (row->whole)
            g_ptr_array_add(names, name_as_part(row));
    }
    return names_shorten(names, longest);
}

static DigestLine *add_line(Editor *editor, GPtrArray *lines, const Row *row, const char *name)
{
    const char *shown = g_hash_table_lookup(editor->names, name);
    DigestLine *line = g_new(DigestLine, 1);
    *line = (DigestLine){
        .row = row,
        .name = shown ? g_strdup(shown) : text_shorten(name, editor->options->longest_name),
        .cause = g_strdup(row ? row->cause : ""),
        .remark = row ? row->remark : "",
    };
    g_hash_table_add(editor->placed, (Row *)row);
    g_ptr_array_add(lines, line);
    return line;
}

static bool is_full(const Editor *editor)
{
    return editor->digest->shown->len >= editor->options->most_lines;
}

static bool is_urgent(const Row *row)
{
    const Metric *metric = row->metric;
    return metric_fails(metric) || (metric->gated && (metric->verdict == VERDICT_INCONCLUSIVE ||
                                                      metric->verdict == VERDICT_NEW));
}

/* Whether its parts go beneath it. An urgent part waits for that only if its whole fails, since any
 * other whole may get no line. */
static bool heads_parts(const Row *row)
{
    return row && (metric_moved(row->metric) || row->metric->verdict == VERDICT_ACCEPTED);
}

/* Those that a reader must see, and up to `most` that account for the change. In a sweep, `size`
 * says which row they belong to. */
static void add_parts(Editor *editor, const Row *whole, const char *size, guint most)
{
    double added = parts_time_added(whole->metric);
    FOR_EACH (const Row, part, heads_parts(whole) ? whole->parts : NULL) {
        bool accounts = most && part->metric->source == SOURCE_KERNEL &&
                        parts_time_added(part->metric) / added >= LEAST_PART;
        if (is_full(editor) || !(accounts || is_urgent(part)) ||
            g_hash_table_contains(editor->placed, part))
            continue;
        DigestLine *line = add_line(editor, editor->digest->shown, part, name_as_part(part));
        g_autofree char *name = line->name;
        line->name = g_strconcat(size, *size ? "/" : "", name, NULL);
        line->kind = *size ? LINE_PART_OF_SIZE : LINE_PART;
        if (strstr(whole->cause, part->cause))
            *line->cause = '\0';
        most -= accounts;
    }
}

/* Whether every row of the sweep that changed has this remark. */
static bool is_shared(const Sweep *sweep, const char *remark)
{
    FOR_EACH (const Row, row, sweep->rows) {
        if (row_notable(row) && !g_str_equal(row->remark, remark))
            return false;
    }
    return true;
}

/* The worst row speaks for the sweep: its cause goes under the title, and its parts under the
 * table. */
static void add_sweep(Editor *editor, const Sweep *sweep, const Row *worst)
{
    GPtrArray *shown = editor->digest->shown;
    DigestLine *title = add_line(editor, shown, NULL, sweep->title);
    title->kind = LINE_SWEEP;
    title->remark = is_shared(sweep, worst->remark) ? worst->remark : "";
    for (guint i = 0; i < sweep->rows->len; i++) {
        const Row *row = sweep->rows->pdata[i];
        const char *size = sweep->sizes->pdata[i];
        DigestLine *line = add_line(editor, shown, row, size);
        line->kind = LINE_SIZE;
        if (row == worst && *row->cause) {
            g_free(title->cause);
            title->cause = g_strdup_printf("At %s: %s", size, row->cause);
        }
        if (row == worst || row->parts->len)
            *line->cause = '\0';
        if (g_str_equal(row->remark, title->remark))
            line->remark = "";
    }
    for (guint i = 0; i < sweep->rows->len; i++) {
        const Row *row = sweep->rows->pdata[i];
        add_parts(editor, row, sweep->sizes->pdata[i], row == worst ? MOST_PARTS : 0);
    }
}

static void add_row(Editor *editor, const Row *row)
{
    const Sweep *sweep = row_notable(row) ? g_hash_table_lookup(editor->sweeps, row) : NULL;
    if (sweep) {
        add_sweep(editor, sweep, row);
    } else {
        add_line(editor, editor->digest->shown, row, row->name);
        add_parts(editor, row, "", MOST_PARTS);
    }
}

/* Those who compare variants want to see every difference. */
static void choose(Editor *editor, bool variants)
{
    const Digest *digest = editor->digest;
    guint others = 0;
    FOR_EACH (const Row, row, digest->rows) {
        bool alone =
            !heads_parts(row->whole) || (is_urgent(row) && !metric_fails(row->whole->metric));
        if (is_full(editor) || !alone || g_hash_table_contains(editor->placed, row))
            continue;
        guint before = digest->shown->len;
        if (is_urgent(row) || (row_notable(row) && (variants || others < MOST_OTHERS)))
            add_row(editor, row);
        others += is_urgent(row) ? 0 : digest->shown->len - before;
    }
    FOR_EACH (const Row, row, digest->rows) {
        guint least = editor->options->least_lines;
        bool fills = least == G_MAXUINT ||
                     (digest->shown->len < least && row->metric->source != SOURCE_KERNEL);
        if (!g_hash_table_contains(editor->placed, row))
            add_line(editor, fills ? digest->shown : digest->rest, row, row->name);
    }
}

static char *kind_of(const void *line)
{
    const Metric *metric = ((const DigestLine *)line)->row->metric;
    if (!metric->gated)
        return g_strdup("not gated");
    if (metric->verdict == VERDICT_UNCHANGED && metric->under_threshold)
        return g_strdup("worse but under the threshold");
    return g_strdup(metric->verdict == VERDICT_REGRESSION    ? "worse"
                    : metric->verdict == VERDICT_IMPROVEMENT ? "improved"
                                                             : verdict_names[metric->verdict]);
}

static char *summarise(const GPtrArray *lines)
{
    g_autoptr(GPtrArray) groups = list_group(lines, kind_of);
    GString *summary = g_string_new(NULL);
    FOR_EACH (const GPtrArray, group, groups) {
        g_autofree char *kind = kind_of(group->pdata[0]);
        text_add(summary, ", ", "%u %s", group->len, kind);
    }
    return g_string_free(summary, FALSE);
}

Digest *digest_new(const Comparison *comparison, const DigestOptions *options)
{
    Digest *digest = g_new(Digest, 1);
    *digest = (Digest){view_rows(comparison), g_ptr_array_new_with_free_func(line_free),
                       g_ptr_array_new_with_free_func(line_free)};
    g_autoptr(GHashTable) sweeps = sweeps_index(digest->rows);
    g_autoptr(GHashTable) placed = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) names = shorten_names(digest->rows, options->longest_name);
    choose(&(Editor){digest, options, sweeps, placed, names},
           comparison->sides[SIDE_HEAD].label != NULL);
    digest->summary = summarise(digest->rest);
    return digest;
}

void digest_free(Digest *digest)
{
    g_ptr_array_unref(digest->shown);
    g_ptr_array_unref(digest->rest);
    g_ptr_array_unref(digest->rows);
    g_free(digest->summary);
    g_free(digest);
}
