#include "util/secrets.h"

#include "util/list.h"

/* A shorter value is more likely a setting, and masking it would garble every log. */
#define SHORTEST_NAMED 4
#define SHORTEST_UNNAMED 6

/* A run of this many bytes of a secret does not turn up in other text by chance, so each is hidden
 * even where the rest was cut off. */
#define PIECE 12

/* Whole words, so that MAX_TOKENS, KEYBOARD and PWD do not match. */
#define SECRET_NAME                                                                                \
    "(?:[A-Z0-9_]{0,64}(?:TOKEN|SECRETS?|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|APIKEY|_PWD)|"    \
    "(?:[A-Z0-9_]{0,64}_)?(?:KEY|KEYS|PASS|PAT|AUTH|AUTHORIZATION|COOKIE|DSN|JWT|WEBHOOK))"        \
    "(?:\\d*_[A-Z0-9_]{0,64}|\\d*)"

/* Each pattern matches only what is to be hidden. The user name of an SSH URL is no secret, nor
 * is a mask with its number. Repeats are bounded, so that the time is linear in any text. */
#define AFTER_SCHEME ":\\\\?/\\\\?/"
#define URL_CREDENTIALS                                                                            \
    "(?:(?<!ssh)|(?=://[^\\s/@]{0,256}:))" AFTER_SCHEME "(?!\\*{3}\\d*@)"                          \
    "\\K(?:[^\\s/\"]{1,4096}|[^\\s/:@\"]{1,256}:(?!\\d*[/?])[^\\s@\"]{1,256})(?=@)"
#define URL_QUERY AFTER_SCHEME "[^\\s?\"<>`]{0,1024}+\\?\\K[^\\s\"'<>`]+"
#define SIGNED_QUERY                                                                               \
    "[?&](?i:[\\w-]{0,32}(?:token|secret|password|key|sig|signature|credential))=\\K[^\\s&\"'<>`:" \
    "]{12,}"
#define AUTHORIZATION "(?i:authorization[\"']?: *[\"']?(?:basic|bearer|token) +)\\K[^\\s\"'`$]+"
#define ASSIGNMENT "\\b" SECRET_NAME "=[\"']?\\K[^\\s\"'`$][^\\s\"'`]{3,}"

typedef enum {
    IS_NAME,
    FIND_CREDENTIALS,
    FIND_QUERY,
    FIND_SIGNED,
    FIND_OTHERS,
    PATTERN_COUNT
} Pattern;

static GStrv short_values; /* of fewer than PIECE bytes */
static GHashTable *pieces; /* every run of PIECE bytes in the others */
static GStrv named_values; /* the long values of secret-like names */

static GRegex *pattern(Pattern which)
{
    static const char *const texts[] = {"(?i)^" SECRET_NAME "$", URL_CREDENTIALS, URL_QUERY,
                                        SIGNED_QUERY, AUTHORIZATION "|" ASSIGNMENT};
    static GRegex *compiled[PATTERN_COUNT];
    if (!compiled[which])
        compiled[which] = g_regex_new(texts[which], G_REGEX_RAW, 0, NULL);
    return compiled[which];
}

static void remember(const char *value)
{
    size_t length = strlen(value);
    if (length < PIECE)
        strv_add_once(&short_values, value);
    else if (!pieces)
        pieces = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i + PIECE <= length; i++)
        g_hash_table_add(pieces, g_strndup(value + i, PIECE));
}

static bool is_path(const char *value)
{
    g_autofree char *top = g_strndup(value, 1 + strcspn(value + 1, "/:"));
    return *value == '/' && top[1] && g_file_test(top, G_FILE_TEST_IS_DIR);
}

static bool note(const char *value, size_t shortest)
{
    g_autofree char *plain = g_strstrip(g_strdup(value));
    if (strlen(plain) < shortest || is_path(plain) ||
        g_regex_match_simple("^(true|false|none|null|\\d{1,5})$", plain,
                             G_REGEX_RAW | G_REGEX_CASELESS, 0))
        return false;
    g_autofree char *in_url = g_uri_escape_string(plain, NULL, FALSE);
    remember(plain);
    remember(in_url);
    return true;
}

void secrets_note_value(const char *value)
{
    note(value, SHORTEST_UNNAMED);
}

void secrets_note(const char *name, const char *value)
{
    if (g_regex_match(pattern(IS_NAME), name, 0, NULL) && note(value, SHORTEST_NAMED) &&
        strlen(value) >= PIECE)
        strv_add_once(&named_values, value);

    g_autoptr(GMatchInfo) match = NULL;
    if (!strstr(value, "://") || !g_regex_match(pattern(FIND_CREDENTIALS), value, 0, &match))
        return;
    g_autofree char *login = g_match_info_fetch(match, 0);
    secrets_note_value(strchr(login, ':') ? strchr(login, ':') + 1 : login);
}

void secrets_note_environment(void)
{
    g_auto(GStrv) names = g_listenv();
    FOR_EACH_TEXT (name, names) {
        const char *value = g_getenv(name); /* NULL for an entry without a name, as in "=x" */
        if (value)
            secrets_note(name, value);
    }
}

/* The functions below first mark each byte that is to be hidden, since secrets may overlap. */

static void mark_values(const char *text, char *const *values, bool *hidden)
{
    FOR_EACH_TEXT (value, values) {
        for (const char *at = text; (at = strstr(at, value)); at++)
            memset(hidden + (at - text), true, strlen(value));
    }
}

static void mark_pieces(const char *text, bool *hidden)
{
    char piece[PIECE + 1] = {0};
    for (size_t i = 0, length = strlen(text); pieces && i + PIECE <= length; i++) {
        if (g_hash_table_contains(pieces, memcpy(piece, text + i, PIECE)))
            memset(hidden + i, true, PIECE);
    }
}

static void mark_matches(const char *text, Pattern which, bool *hidden)
{
    g_autoptr(GMatchInfo) match = NULL;
    int start, end;
    for (g_regex_match(pattern(which), text, 0, &match);
         g_match_info_matches(match) && g_match_info_fetch_pos(match, 0, &start, &end);
         g_match_info_next(match, NULL))
        memset(hidden + start, true, end - start);
}

static char *hide(const char *text, const bool *hidden)
{
    GString *masked = g_string_new(NULL);
    for (size_t i = 0; text[i]; i++) {
        if (!hidden[i])
            g_string_append_c(masked, text[i]);
        else if (i == 0 || !hidden[i - 1])
            g_string_append(masked, "***");
    }
    return g_string_free(masked, FALSE);
}

char *secrets_mask(const char *text)
{
    g_autofree bool *hidden = g_new0(bool, strlen(text) + 1);
    mark_values(text, short_values, hidden);
    mark_pieces(text, hidden);
    for (Pattern which = FIND_CREDENTIALS; which < PATTERN_COUNT; which++)
        mark_matches(text, which, hidden);
    return hide(text, hidden);
}

char *secrets_mask_name(const char *name)
{
    g_autofree bool *hidden = g_new0(bool, strlen(name) + 1);
    mark_values(name, named_values, hidden);
    if (strchr(name, '@'))
        mark_matches(name, FIND_CREDENTIALS, hidden);
    if (strchr(name, '?'))
        mark_matches(name, FIND_SIGNED, hidden);
    return hide(name, hidden);
}
