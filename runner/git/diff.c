#include "runner/git/diff.h"

#include <git2.h>

typedef struct {
    GString *text;
    guint lines, most_lines;
} Diff;

static int add_hunk(const git_diff_delta *delta G_GNUC_UNUSED, const git_diff_hunk *hunk,
                    void *data)
{
    Diff *diff = data;
    if (diff->lines < diff->most_lines)
        g_string_append_printf(diff->text, "@@ -%d +%d @@\n", hunk->old_start, hunk->new_start);
    return 0;
}

static int add_line(const git_diff_delta *delta G_GNUC_UNUSED,
                    const git_diff_hunk *hunk G_GNUC_UNUSED, const git_diff_line *line, void *data)
{
    Diff *diff = data;
    if (diff->lines++ < diff->most_lines)
        g_string_append_printf(diff->text, "%c%.*s", line->origin, (int)line->content_len,
                               line->content);
    return 0;
}

char *diff_texts(const char *before, const char *after, guint most_lines)
{
    Diff diff = {g_string_new(NULL), 0, most_lines};
    git_diff_buffers(before, strlen(before), NULL, after, strlen(after), NULL, NULL, NULL, NULL,
                     add_hunk, add_line, &diff);
    if (diff.lines > most_lines)
        g_string_append_printf(diff.text, "@@ %u more lines @@\n", diff.lines - most_lines);
    return g_string_free(diff.text, FALSE);
}
