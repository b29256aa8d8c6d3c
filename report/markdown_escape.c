#include "report/markdown_escape.h"

#include "util/list.h"
#include "util/text.h"

#define LONGEST_NAME 400
#define LONGEST_TEXT 600
#define LONGEST_BLOCK 3000

#define ZERO_WIDTH_SPACE "\u200B"

static char *one_line(const char *text, guint most)
{
    g_autofree char *inert = g_strstrip(text_inert(text));
    return text_shorten(inert, most);
}

/* Whether GitHub could make a link, a mention or a reference of what starts here. */
static bool starts_a_link(const char *c)
{
    return *c == '@' || (*c == '#' && g_ascii_isdigit(c[1])) || g_str_has_prefix(c, "://") ||
           g_ascii_strncasecmp(c, "www.", 4) == 0 ||
           (g_ascii_strncasecmp(c, "gh-", 3) == 0 && g_ascii_isdigit(c[3]));
}

static void append_escaped(GString *out, const char *line)
{
    for (const char *c = line; *c; c++) {
        bool within_word = c > line && g_ascii_isalnum(c[-1]) && g_ascii_isalnum(c[1]);
        if (*c == '<' || *c == '>' || *c == '&')
            g_string_append(out, *c == '<' ? "&lt;" : *c == '>' ? "&gt;" : "&amp;");
        else if (*c == '\\') /* doubled, it would still escape the bar that ends a cell */
            g_string_append(out, "&bsol;");
        else if (strchr("`*[]|~$#", *c) || (*c == '_' && !within_word))
            g_string_append_printf(out, "\\%c", *c);
        else
            g_string_append_c(out, *c);
        if (starts_a_link(c))
            g_string_append(out, ZERO_WIDTH_SPACE);
    }
}

void markdown_text(GString *out, const char *text)
{
    g_autofree char *line = one_line(text, LONGEST_TEXT);
    append_escaped(out, line);
}

/* More backticks than the text has in a row anywhere, and at least `least`. */
static char *fence_for(const char *text, size_t least)
{
    for (const char *c = text; (c = strchr(c, '`')); c += strspn(c, "`"))
        least = MAX(least, strspn(c, "`") + 1);
    return g_strnfill(least, '`');
}

void markdown_code(GString *out, const char *text, bool in_table)
{
    g_autofree char *line = one_line(text, LONGEST_NAME);
    g_autoptr(GString) code = g_string_new(*line ? line : " ");
    if (in_table)
        g_string_replace(code, "|", "\\|", 0);
    g_autofree char *fence = fence_for(line, 1);
    const char *pad = fence[1] ? " " : "";
    g_string_append_printf(out, "%s%s%s%s%s", fence, pad, code->str, pad, fence);
}

void markdown_sentence(GString *out, const char *text)
{
    g_autofree char *line = one_line(text, LONGEST_TEXT);
    g_auto(GStrv) parts = g_strsplit(line, "`", -1);
    if (g_strv_length(parts) % 2 == 0 || strstr(line, "``")) {
        append_escaped(out, line);
        return;
    }
    for (guint i = 0; parts[i]; i++) {
        if (i % 2)
            markdown_code(out, parts[i], false);
        else
            append_escaped(out, parts[i]);
    }
}

void markdown_block(GString *out, const char *text)
{
    g_autofree char *masked = text_mask(text);
    g_autofree char *shortened = text_shorten(masked, LONGEST_BLOCK);
    g_autofree char *fence = fence_for(shortened, 3);
    g_auto(GStrv) lines = text_inert_lines(shortened);
    g_string_append_printf(out, "%s\n", fence);
    FOR_EACH_TEXT (line, lines)
        g_string_append_printf(out, "%s\n", line);
    g_string_append_printf(out, "%s\n\n", fence);
}
