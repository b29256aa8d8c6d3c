/* Text from outside: made readable on the way in, and inert on the way out. */
#pragma once

#include "util/error.h"

/* In a function whose parameters end in `format, ...`: a new text of those. */
#define FORMATTED(format)                                                                          \
    ({                                                                                             \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        char *formatted = g_strdup_vprintf(format, arguments);                                     \
        va_end(arguments);                                                                         \
        formatted;                                                                                 \
    })

/* Appends one more item, after the separator unless it is the first. */
void text_add(GString *text, const char *separator, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Bytes as valid UTF-8 with "\n" line ends, and without a byte-order mark or colour codes. */
char *text_decode(const char *bytes, size_t length);

/* The same, but a lone "\r" stays: it ends a line that the program then drew over. */
char *text_decode_redrawn(const char *bytes, size_t length);

/* One line that neither a terminal nor a GitHub runner obeys: control characters become spaces,
 * "##[" and a leading "::" are broken up, and secrets are masked. */
char *text_inert(const char *text);

/* The same for each line of a text. Empty for "". */
GStrv text_inert_lines(const char *text);

/* At most `most` characters, with an ellipsis in place of the middle. */
char *text_shorten(const char *text, guint most);

/* Whether any pattern matches. `*` and `?` are the only wildcards, and `*` crosses slashes. */
bool text_matches(char *const *patterns, const char *text);

/* As text_matches, for a path in a tree. A pattern without a slash also matches the file's name,
 * one that names a folder matches all below it, and a leading "**" folder may be no folder. */
bool path_matches(char *const *patterns, const char *path);
bool path_matches_one(const char *pattern, const char *path);

/* The candidate that `word` is probably a misspelling of, or NULL. */
const char *text_nearest(const char *word, const char *const *candidates);

/* Sets the index of `text` among `choices`, in any case of letters. The error lists them. */
bool text_choose(const char *const *choices, const char *text, int *choice, GError **error);

/* Declares `GMatchInfo *match` for each match of a GRegex. */
#define FOR_EACH_MATCH(match, regex, text)                                                         \
    for (g_autoptr(GMatchInfo) match = regex_search(regex, text); g_match_info_matches(match);     \
         g_match_info_next(match, NULL))
GMatchInfo *regex_search(const GRegex *regex, const char *text);

/* The first match and its groups, or NULL. */
GStrv regex_groups(const GRegex *regex, const char *text);

/* "45 s", "3 min", "1.5 h". */
char *text_duration(double seconds);

/* Nothing if `count` is 1, else "s". */
const char *plural(size_t count);

/* From now on, text_mask hides `secret`. For GitHub's token; util/secrets.h has the others. */
void text_add_secret(const char *secret);
char *text_mask(const char *text);
