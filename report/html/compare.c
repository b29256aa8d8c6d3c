#include "report/html/compare.h"

#include "util/list.h"

#define COMMITS_PER_SCRIPT 16

typedef struct {
    Point point;
    GString *values; /* pairs of a series' number and its value */
} Column;

struct Comparer {
    GHashTable *columns; /* by position */
    GString *rows;
    guint count;
};

static void column_free(void *column)
{
    g_string_free(((Column *)column)->values, TRUE);
    g_free(column);
}

Comparer *comparer_new(void)
{
    Comparer *comparer = g_new(Comparer, 1);
    *comparer =
        (Comparer){g_hash_table_new_full(NULL, NULL, NULL, column_free), g_string_new(NULL)};
    return comparer;
}

void comparer_free(Comparer *comparer)
{
    g_hash_table_unref(comparer->columns);
    g_string_free(comparer->rows, TRUE);
    g_free(comparer);
}

static void add_value(Comparer *comparer, const Point *point)
{
    void *key = GSIZE_TO_POINTER(point->position);
    Column *column = g_hash_table_lookup(comparer->columns, key);
    if (!column) {
        column = g_new(Column, 1);
        *column = (Column){point_commit_only(point), g_string_new(NULL)};
        g_hash_table_insert(comparer->columns, key, column);
    }
    g_string_append_printf(column->values, "%u ", comparer->count);
    html_number(column->values, point->value);
}

/* The script fills in the figures, and shows the changes that lie between the two commits. */
void comparer_add(Comparer *comparer, Site *site, const History *history)
{
    const Series *series = &history->series;
    GString *out = comparer->rows;
    FOR_EACH_VALUE (const Point, point, series->points)
        add_value(comparer, point);
    comparer->count++;

    g_autofree char *setting = series_setting(series);
    html(out, "<tr");
    html_unit(out, series_point(series, series->points->len - 1)->value, series->unit);
    html(out,
         "><td class='name'><a href='%s' title='%s'>%s</a> <small>%s</small></td>"
         "<td class='figure'></td><td class='figure'></td><td class='figure'></td>"
         "<td class='balance'>",
         site_series_page(site, series), series->id, series->id, setting);
    FOR_EACH_VALUE (const Change, change, history->changes) {
        g_autofree char *label = change_label(series, change);
        html(out, "<span class='badge %s' data-from='%s' data-to='%s'>%s</span> ",
             tone_names[change_tone(series, change)],
             series_point(series, MAX(change->index, 1) - 1)->commit,
             series_point(series, change->last)->commit, label);
    }
    html(out, "</td></tr>\n");
}

/* Writes the values of some commits, and adds the script's name to `names`. */
static bool write_values(const Comparer *comparer, Site *site, const Point *points, guint count,
                         GString *names, GError **error)
{
    g_autoptr(GString) source = g_string_new(NULL);
    for (guint i = 0; i < count; i++) {
        const Column *column =
            g_hash_table_lookup(comparer->columns, GSIZE_TO_POINTER(points[i].position));
        g_autoptr(cJSON) commit = json_text(points[i].commit);
        g_autofree char *quoted = cJSON_PrintUnformatted(commit);
        g_string_append_printf(source, "window.values[%s] = \"%s\";\n", quoted,
                               column->values->str);
    }
    g_autofree char *name = site_file_name("commits", "", source->str, "js");
    g_string_append_printf(names, "%s ", name);
    return site_write_source(site, name, source->str, error);
}

static void append_choice(GString *out, const char *name, const char *label)
{
    html(out,
         "<label>%s<input name='%s' list='commits' autocapitalize='off' autocomplete='off' "
         "spellcheck='false' placeholder='A commit&apos;s id, or words of its subject'>"
         "<small></small></label>",
         label, name);
}

bool comparer_write(Comparer *comparer, Site *site, GError **error)
{
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(Point));
    FOR_EACH_ENTRY (key, column, comparer->columns)
        g_array_append_val(points, ((Column *)column)->point);
    g_array_sort(points, point_by_position);

    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < points->len; i += COMMITS_PER_SCRIPT) {
        if (!write_values(comparer, site, &g_array_index(points, Point, i),
                          MIN(COMMITS_PER_SCRIPT, points->len - i), names, error))
            return false;
    }
    g_autofree char *commits = site_write_commits(site, points, error);
    if (!commits)
        return false;

    GString *out = html_begin("Compare", site->masthead, "");
    html(out,
         "<script defer src='%s'></script>\n<h1>Compare two commits</h1>\n<p class='byline'>Values "
         "are as measured, so they differ by noise too. The last column has the lasting changes "
         "between the two.</p>\n<form class='choices' data-scripts='%s' data-each='%d'>",
         commits, names->str, COMMITS_PER_SCRIPT);
    append_choice(out, "from", "From");
    append_choice(out, "to", "To");
    html(out, "<datalist id='commits'></datalist></form>\n");
    html_search(out, "Search metrics, machines and changes");
    html_table_begin(out, "list compared searched", "Metric|>From|>To|>Difference|>Changes");
    g_string_append(out, comparer->rows->str);
    html_table_end(out);
    html_glossary(out);
    g_autofree char *page = html_end(out);
    return site_folder_write(&site->folder, "compare.html", page, error);
}
