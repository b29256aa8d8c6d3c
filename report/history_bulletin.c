#include "report/history_bulletin.h"

#include "report/figures.h"
#include "report/history_changes.h"
#include "report/markdown_escape.h"
#include "util/list.h"
#include "util/text.h"
#include "util/timestamp.h"

#include <math.h>

#define MOST_LINES 20  /* for one commit */
#define ENDING_ROOM 64 /* bytes, for saying how many commits were left out */

typedef struct {
    double size;
    char text[];
} Line;

typedef struct {
    Point point;
    const char *project_url;
    GPtrArray *lines; /* of Line */
} Culprit;

struct Bulletin {
    const Facts *project_urls;
    GTree *culprits; /* by position, newest first */
    guint series, worse;
};

static int newest_first(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
    return ORDER(GPOINTER_TO_SIZE(b), GPOINTER_TO_SIZE(a));
}

static void culprit_free(void *culprit)
{
    g_ptr_array_unref(((Culprit *)culprit)->lines);
    g_free(culprit);
}

Bulletin *bulletin_new(const Facts *project_urls)
{
    Bulletin bulletin = {project_urls, g_tree_new_full(newest_first, NULL, NULL, culprit_free)};
    return g_memdup2(&bulletin, sizeof bulletin);
}

void bulletin_free(Bulletin *bulletin)
{
    g_tree_unref(bulletin->culprits);
    g_free(bulletin);
}

static Culprit *culprit_at(Bulletin *bulletin, const Series *series, const Point *point)
{
    void *key = GSIZE_TO_POINTER(point->position);
    if (!g_tree_lookup(bulletin->culprits, key)) {
        Culprit culprit = {point_commit_only(point),
                           facts_get(bulletin->project_urls, series->project),
                           g_ptr_array_new_with_free_func(g_free)};
        g_tree_insert(bulletin->culprits, key, g_memdup2(&culprit, sizeof culprit));
    }
    return g_tree_lookup(bulletin->culprits, key);
}

static Line *line_new(const Series *series, const Change *change)
{
    g_autofree char *standing = change_standing(series, change, change->remaining);
    g_autofree char *before = figure_quantity(change->before, series->unit);
    g_autofree char *after = figure_quantity(change->after, series->unit);
    g_autofree char *setting = series_setting(series);
    g_autofree char *remark = change_caveats(series, change);
    g_autofree char *details = g_strdup_printf("It went from %s to %s on %s%s%s.", before, after,
                                               setting, *remark ? "; " : "", remark);
    g_autoptr(GString) text = g_string_new("- ");
    markdown_code(text, series->id, false);
    g_string_append_printf(text, " is **%s**. ", standing);
    markdown_text(text, details);
    g_string_append_c(text, '\n');

    Line *line = g_malloc(sizeof *line + text->len + 1);
    line->size = isnan(change->remaining) ? INFINITY : fabs(change->remaining);
    memcpy(line->text, text->str, text->len + 1);
    return line;
}

void bulletin_add(Bulletin *bulletin, const History *history)
{
    const Series *series = &history->series;
    bool worse = false;
    FOR_EACH_VALUE (const Change, change, history->changes) {
        if (!change_fails(change))
            continue;
        Culprit *culprit = culprit_at(bulletin, series, series_point(series, change->index));
        g_ptr_array_add(culprit->lines, line_new(series, change));
        worse = true;
    }
    bulletin->series++;
    bulletin->worse += worse;
}

char *bulletin_headline(const Bulletin *bulletin)
{
    if (bulletin->worse == 0)
        return g_strdup_printf("Nothing is worse, in %u series", bulletin->series);
    return g_strdup_printf("%u metric%s still worse", bulletin->worse,
                           bulletin->worse == 1 ? " is" : "s are");
}

GStrv bulletin_commits(const Bulletin *bulletin)
{
    g_autoptr(GStrvBuilder) commits = g_strv_builder_new();
    FOR_EACH_NODE (node, bulletin->culprits)
        g_strv_builder_add(commits, ((const Culprit *)g_tree_node_value(node))->point.commit);
    return g_strv_builder_end(commits);
}

/* The address came from a result file or an import, so it is a link only if it is a plain one. */
static void append_commit(GString *out, const char *project_url, const char *commit)
{
    bool plain = project_url && g_regex_match_simple("^https?://[\\w.:/~-]{1,200}\\z", project_url,
                                                     G_REGEX_RAW, 0);
    g_autofree char *url = plain ? g_build_path("/", project_url, "commit", commit, NULL) : NULL;
    if (url)
        g_string_append_printf(out, "[`%.*s`](%s)", SHORT_COMMIT, commit, url);
    else
        g_string_append_printf(out, "`%.*s`", SHORT_COMMIT, commit);
}

static int largest_first(const void *a, const void *b)
{
    return ORDER((*(Line *const *)b)->size, (*(Line *const *)a)->size);
}

static void append_culprit(GString *out, const Culprit *culprit)
{
    const Point *point = &culprit->point;
    g_autofree char *day = timestamp_format(point->time, TIMESTAMP_DAY);
    g_string_append(out, "\nSince ");
    append_commit(out, culprit->project_url, point->commit);
    g_string_append_printf(out, " of %s%s", day, point->subject ? ": " : "");
    markdown_text(out, point->subject ? point->subject : "");
    g_string_append(out, "\n\n");

    GPtrArray *lines = culprit->lines;
    g_ptr_array_sort(lines, largest_first);
    for (guint i = 0; i < MIN(lines->len, MOST_LINES); i++)
        g_string_append(out, ((const Line *)lines->pdata[i])->text);
    if (lines->len > MOST_LINES)
        g_string_append_printf(out, "- and %u more\n", lines->len - MOST_LINES);
}

char *bulletin_markdown(const Bulletin *bulletin, size_t limit)
{
    g_autofree char *headline = bulletin_headline(bulletin);
    GString *out = g_string_new(NULL);
    g_string_printf(out, "**%s**\n", headline);
    guint left = g_tree_nnodes(bulletin->culprits);
    FOR_EACH_NODE (node, bulletin->culprits) {
        size_t length = out->len;
        append_culprit(out, g_tree_node_value(node));
        if (out->len + ENDING_ROOM > limit) {
            g_string_append_printf(g_string_truncate(out, length), "\nAnd %u earlier commit%s.\n",
                                   left, plural(left));
            break;
        }
        left--;
    }
    return g_string_free(out, FALSE);
}
