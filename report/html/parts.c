#include "report/html/parts.h"

#include "report/figures.h"
#include "util/list.h"

#include <math.h>

#define MOST_PARTS 20

char *parts_prefix(const char *total)
{
    const char *colon = strrchr(total, ':');
    return g_strdup_printf("%.*s/", (int)(colon ? colon - total : (ptrdiff_t)strlen(total)), total);
}

static int most_added_first(const void *a, const void *b)
{
    return ORDER(((const Part *)b)->added, ((const Part *)a)->added);
}

static void append_time(GString *out, double seconds)
{
    g_autofree char *text = figure_quantity(seconds, UNIT_SECONDS);
    html(out, "<td class='figure'>%s</td>", *text ? text : "none");
}

static void append_part(GString *out, const Part *part)
{
    g_autofree char *added = figure_quantity(fabs(part->added), UNIT_SECONDS);
    g_autofree char *change = figure_change(part->after / part->before - 1);
    const char *name = part->name ? part->name : part->id;
    html(out, "<tr class='%s'><td class='name'>",
         tone_names[part->added > 0 ? TONE_WORSE : TONE_BETTER]);
    if (part->page)
        html(out, "<a href='../%s' title='%s'>%s</a></td>", part->page, part->id, name);
    else
        html(out, "<span title='%s'>%s</span></td>", part->id, name);
    append_time(out, part->before);
    append_time(out, part->after);
    html(out, "<td class='figure'><b>%s%s</b><small>%s</small></td></tr>\n",
         part->added < 0 ? "-" : "+", added, change);
}

void html_parts(GString *out, const char *title, GArray *parts)
{
    if (!parts->len)
        return;
    g_array_sort(parts, most_added_first);
    html(out, "<h2>%s</h2>\n", title);
    html_table_begin(out, "list parts", "Part|>Before|>After|>Time added");
    for (guint i = 0; i < MIN(parts->len, MOST_PARTS); i++)
        append_part(out, &g_array_index(parts, Part, i));
    html_table_end(out);
    if (parts->len > MOST_PARTS)
        html(out, "<p class='note'>%u more moved, and added less.</p>\n", parts->len - MOST_PARTS);
}
