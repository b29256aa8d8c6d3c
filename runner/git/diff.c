#include "runner/git/diff.h"

#include <git2.h>

static int add_hunk(const git_diff_delta *delta G_GNUC_UNUSED, const git_diff_hunk *hunk,
                    void *text)
{
    g_string_append_printf(text, "@@ -%d +%d @@\n", hunk->old_start, hunk->new_start);
    return 0;
}

static int add_line(const git_diff_delta *delta G_GNUC_UNUSED,
                    const git_diff_hunk *hunk G_GNUC_UNUSED, const git_diff_line *line, void *text)
{
    g_string_append_printf(text, "%c%.*s", line->origin, (int)line->content_len, line->content);
    return 0;
}

char *diff_texts(const char *before, const char *after)
{
    GString *text = g_string_new(NULL);
    git_diff_buffers(before, strlen(before), NULL, after, strlen(after), NULL, NULL, NULL, NULL,
                     add_hunk, add_line, text);
    return g_string_free(text, FALSE);
}

/* These hunks have no lines of context, and ignore white space. */
static void visit_hunks(const char *before, const char *after, git_diff_hunk_cb visit, void *data)
{
    git_diff_options options = {.version = GIT_DIFF_OPTIONS_VERSION,
                                .flags = GIT_DIFF_IGNORE_WHITESPACE};
    git_diff_buffers(before, strlen(before), NULL, after, strlen(after), NULL, &options, NULL, NULL,
                     visit, NULL, data);
}

/* A hunk that only removes starts at the line before the gap. */
static int add_numbers(const git_diff_delta *delta G_GNUC_UNUSED, const git_diff_hunk *hunk,
                       void *numbers)
{
    for (int i = 0; i < MAX(hunk->new_lines, 1); i++)
        g_hash_table_add(numbers, GINT_TO_POINTER(hunk->new_start + i + !hunk->new_lines));
    return 0;
}

GHashTable *diff_changed_lines(const char *before, const char *after)
{
    GHashTable *numbers = g_hash_table_new(NULL, NULL);
    visit_hunks(before, after, add_numbers, numbers);
    return numbers;
}

typedef struct {
    int line, former;
} Tracked;

static int track_line(const git_diff_delta *delta G_GNUC_UNUSED, const git_diff_hunk *hunk,
                      void *data)
{
    Tracked *tracked = data;
    int first = hunk->new_start + !hunk->new_lines;
    if (tracked->line >= first + hunk->new_lines)
        tracked->former += hunk->old_lines - hunk->new_lines;
    else if (tracked->line >= first)
        tracked->former = 0;
    return 0;
}

guint diff_former_line(const char *before, const char *after, guint line)
{
    Tracked tracked = {(int)line, (int)line};
    visit_hunks(before, after, track_line, &tracked);
    return tracked.former;
}
