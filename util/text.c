#include "util/text.h"

#include "util/list.h"

#define LONGEST_WORD 64

static GStrv secrets;

void text_add(GString *text, const char *separator, const char *format, ...)
{
    g_autofree char *item = FORMATTED(format);
    g_string_append(g_string_append(text, text->len ? separator : ""), item);
}

/* The length of the escape sequence at `text`: CSI (colours, cursor moves) or OSC (links). */
static size_t escape_length(const char *text)
{
    if (text[1] == ']') {
        size_t length = 2 + strcspn(text + 2, "\a\033\n");
        return length + (text[length] == '\a');
    }
    if (text[1] != '[')
        return text[1] == '\\' ? 2 : 1;
    size_t length = 2 + strspn(text + 2, "0123456789;:<=>? ");
    return length + g_ascii_isalpha(text[length]);
}

char *text_decode_redrawn(const char *bytes, size_t length)
{
    char *text = g_utf8_make_valid(bytes, (gssize)length);
    const char *from = text + (g_str_has_prefix(text, "\xEF\xBB\xBF") ? 3 : 0);
    char *to = text;
    while (*from) {
        if (*from == '\033') {
            from += escape_length(from);
        } else if (*from == '\r' && from[1] == '\n') {
            from++;
        } else {
            *to++ = *from++;
        }
    }
    *to = '\0';
    return text;
}

char *text_decode(const char *bytes, size_t length)
{
    return g_strdelimit(text_decode_redrawn(bytes, length), "\r", '\n');
}

char *text_inert(const char *text)
{
    g_autofree char *masked = text_mask(text);
    g_autofree char *valid = g_utf8_make_valid(masked, -1);
    GString *line = g_string_new(NULL);
    bool leading = true;
    for (const char *c = valid; *c; c = g_utf8_next_char(c)) {
        gunichar character = g_utf8_get_char(c);
        bool blank = g_unichar_iscntrl(character) || g_unichar_isspace(character);
        g_string_append_unichar(line, blank ? ' ' : character);
        if (g_str_has_prefix(c, "##[") || (leading && g_str_has_prefix(c, "::")))
            g_string_append_c(line, ' ');
        leading = leading && blank;
    }
    return g_string_free(line, FALSE);
}

GStrv text_inert_lines(const char *text)
{
    GStrv lines = g_strsplit(text, "\n", -1);
    for (GStrv line = lines; *line; line++) {
        g_autofree char *raw = *line;
        *line = text_inert(raw);
    }
    return lines;
}

char *text_shorten(const char *text, guint most)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    glong length = g_utf8_strlen(valid, -1);
    if (length <= (glong)most)
        return g_steal_pointer(&valid);
    glong kept_after = (most - 1) / 3;
    g_autofree char *start = g_utf8_substring(valid, 0, most - 1 - kept_after);
    return g_strconcat(start, "…", g_utf8_offset_to_pointer(valid, length - kept_after), NULL);
}

bool text_matches(char *const *patterns, const char *text)
{
    FOR_EACH_TEXT (pattern, patterns) {
        if (g_pattern_match_simple(pattern, text))
            return true;
    }
    return false;
}

bool path_matches_one(const char *pattern, const char *path)
{
    const char *name = strrchr(path, '/');
    bool anywhere = !strchr(pattern, '/');
    g_autoptr(GString) whole = g_string_new(pattern + (g_str_has_prefix(pattern, "./") ? 2 : 0));
    g_string_replace(whole, "**/", "*", 0);
    g_autofree char *below =
        g_strconcat(whole->str, g_str_has_suffix(pattern, "/") ? "*" : "/*", NULL);
    return g_pattern_match_simple(whole->str, path) ||
           (anywhere && name && g_pattern_match_simple(pattern, name + 1)) ||
           (!strpbrk(pattern, "*?") && g_pattern_match_simple(below, path));
}

bool path_matches(char *const *patterns, const char *path)
{
    FOR_EACH_TEXT (pattern, patterns) {
        if (path_matches_one(pattern, path))
            return true;
    }
    return false;
}

static size_t edit_distance(const char *a, const char *b)
{
    size_t row[LONGEST_WORD + 1], length = strnlen(a, LONGEST_WORD);
    for (size_t i = 0; i <= length; i++)
        row[i] = i;
    for (; *b; b++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            size_t replaced = diagonal + (g_ascii_tolower(a[i - 1]) != g_ascii_tolower(*b));
            diagonal = row[i];
            row[i] = MIN(replaced, MIN(row[i], row[i - 1]) + 1);
        }
    }
    return row[length];
}

const char *text_nearest(const char *word, const char *const *candidates)
{
    const char *nearest = NULL;
    size_t least = 3 + strlen(word) / 6;
    FOR_EACH_TEXT (candidate, candidates) {
        size_t distance = edit_distance(word, candidate);
        if (distance < least && distance < strlen(candidate)) {
            least = distance;
            nearest = candidate;
        }
    }
    return nearest;
}

bool text_choose(const char *const *choices, const char *text, int *choice, GError **error)
{
    if ((*choice = strv_find(choices, text)) >= 0)
        return true;
    const char *nearest = text_nearest(text, choices);
    g_autofree char *all = g_strjoinv(", ", (GStrv)choices);
    if (nearest)
        return fail(error, "`%s` is not one of %s; did you mean `%s`?", text, all, nearest);
    return fail(error, "`%s` is not one of %s", text, all);
}

GMatchInfo *regex_search(const GRegex *regex, const char *text)
{
    GMatchInfo *match = NULL;
    g_regex_match(regex, text, 0, &match);
    return match;
}

GStrv regex_groups(const GRegex *regex, const char *text)
{
    g_autoptr(GMatchInfo) match = regex_search(regex, text);
    return g_match_info_matches(match) ? g_match_info_fetch_all(match) : NULL;
}

char *text_duration(double seconds)
{
    if (seconds < 100)
        return g_strdup_printf("%.0f s", MAX(seconds, 1));
    if (seconds < 6000)
        return g_strdup_printf("%.0f min", seconds / 60);
    return g_strdup_printf("%.1f h", seconds / 3600);
}

const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

void text_add_secret(const char *secret)
{
    if (secret && *secret)
        strv_add_once(&secrets, secret);
}

char *text_mask(const char *text)
{
    GString *masked = g_string_new(text);
    FOR_EACH_TEXT (secret, secrets)
        g_string_replace(masked, secret, "***", 0);
    return g_string_free(masked, FALSE);
}
