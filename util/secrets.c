#include "util/secrets.h"

#include "util/list.h"
#include "util/text.h"

/* A shorter value is more likely a setting, and masking it would garble every log. */
#define SHORTEST_NAMED 4
#define SHORTEST_UNNAMED 6

/* A run of this many bytes of a secret does not turn up in other text by chance, so each is hidden
 * even where the rest was cut off. */
#define PIECE 12

/* By how a word ends, so that PGPASSWORD and SSHPASS match, but not MAX_TOKENS, KEYBOARD or PWD. */
#define SECRET_NAME                                                                                \
    "(?:[A-Z0-9_]{0,64}(?:TOKEN|SECRETS?|(?<!BY)PASS(?:WORD|WD|PHRASE|CODE)?|CRED(?:ENTIALS?|S)|"  \
    "KEYS?|_PWD)|(?:[A-Z0-9_]{0,64}_)?(?:PW|PAT|AUTH|AUTHORIZATION|BEARER|COOKIE|DSN|JWT|"         \
    "WEBHOOK))(?:\\d*_[A-Z0-9_]{0,64}|\\d*)"

/* Unlike `key` and `pass`, these never name a benchmark's setting, however they are spelled. */
#define SECRET_WORD                                                                                \
    "(?i:pass(?:word|wd|phrase)|sshpass|secret|(?<=[_;-])pwd?|"                                    \
    "(?:api|access|account|private|secret|subscription)[-_]?key|"                                  \
    "(?:api|access|auth|refresh|session)[-_]?token|token(?=[\"':= ]{1,4}[\\w.+/-]{12}))"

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

/* The colon in `hash_password:time` is an id's, and so is the one that ends `password=x:time`. */
#define WORD_VALUE                                                                                 \
    "(?![$-]|\\*{3}|[\\d.]{1,5}(?![^\\s\"'`;,:/])|\\d+\\.\\d)"                                     \
    "(?:(?<=\")[^\"\\n]{4,256}(?=\")|(?<=')[^'\\n]{4,256}(?=')|(?:(?!:\\w+$)[^\\s\"'`;]){4,})"
#define AFTER_WORD SECRET_WORD "(?:=|[\"']: ?(?=[\"'])|: +)[\"']?\\K" WORD_VALUE
#define AFTER_OPTION "(?<!\\S)--[\\w-]{0,32}?" SECRET_WORD " [\"']?\\K" WORD_VALUE

#define REFERENCE "\\$(?|\\$()|([A-Za-z_]\\w*)|\\{([A-Za-z_]\\w*)\\})"

/* Those up to FIND_WORDS are sure enough to apply to names. */
typedef enum {
    FIND_CREDENTIALS,
    FIND_SIGNED,
    FIND_WORDS,
    FIND_QUERY,
    FIND_ASSIGNMENTS,
    IS_NAME,
    PATTERN_COUNT
} Pattern;

static GStrv short_values; /* of fewer than PIECE bytes */
static GHashTable *pieces; /* every run of PIECE bytes in the others */
static GStrv sure_values;  /* those that no name holds by chance */

static GRegex *pattern(Pattern which)
{
    static const char *const texts[] = {
        URL_CREDENTIALS, SIGNED_QUERY, AUTHORIZATION "|" AFTER_WORD "|" AFTER_OPTION,
        URL_QUERY,       ASSIGNMENT,   "(?i)^" SECRET_NAME "$"};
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
        pieces = table_by_text(NULL);
    for (size_t i = 0; i + PIECE <= length; i++)
        g_hash_table_add(pieces, g_strndup(value + i, PIECE));
}

static bool is_path(const char *value)
{
    g_autofree char *top = g_strndup(value, 1 + strcspn(value + 1, "/:"));
    return *value == '/' && top[1] && g_file_test(top, G_FILE_TEST_IS_DIR);
}

/* What is known of a value, the weakest first. */
typedef enum { PASSED_ON, SECRET, PASSWORD } Kind;

/* A short value may be a setting, as in NUM_KEYS=1000000, unless it is a password. Even that may be
 * an everyday word, such as postgres. */
static bool is_sure(const char *value, Kind kind)
{
    return strlen(value) >= PIECE || (kind == PASSWORD && strlen(value) >= SHORTEST_UNNAMED &&
                                      value[strspn(value, G_CSET_a_2_z)]);
}

static void note(const char *value, Kind kind)
{
    g_autofree char *plain = g_strstrip(g_strdup(value));
    if (strlen(plain) < (kind == PASSED_ON ? SHORTEST_UNNAMED : SHORTEST_NAMED) || is_path(plain) ||
        g_regex_match_simple("^(true|false|none|null|\\d{1,5})$", plain,
                             G_REGEX_RAW | G_REGEX_CASELESS, 0))
        return;
    g_autofree char *in_url = g_uri_escape_string(plain, NULL, FALSE);
    FOR_EACH_TEXT (spelling, ((char *[]){plain, in_url, NULL})) {
        remember(spelling);
        if (is_sure(plain, kind))
            strv_add_once(&sure_values, spelling);
    }
}

/* What GitHub says of a run, such as its repository, is public, and histories are found by it. */
static bool is_public(const char *value)
{
    g_auto(GStrv) names = g_listenv();
    FOR_EACH_TEXT (name, names) {
        if (g_str_has_prefix(name, "GITHUB_") && g_strcmp0(g_getenv(name), value) == 0)
            return true;
    }
    return false;
}

void secrets_note_value(const char *value)
{
    if (!is_public(value))
        note(value, PASSED_ON);
}

static void note_matches(const char *value, Pattern which)
{
    FOR_EACH_MATCH (match, pattern(which), value) {
        g_autofree char *found = g_match_info_fetch(match, 0);
        const char *colon = which == FIND_CREDENTIALS ? strchr(found, ':') : NULL;
        note(colon ? colon + 1 : found, colon ? PASSWORD : PASSED_ON);
    }
}

void secrets_note(const char *name, const char *value)
{
    if (g_regex_match(pattern(IS_NAME), name, 0, NULL))
        note(value,
             g_regex_match_simple("(?i)PASS|PW|SECRET", name, G_REGEX_RAW, 0) ? PASSWORD : SECRET);
    for (Pattern which = 0; which <= FIND_WORDS; which++)
        note_matches(value, which);
}

void secrets_note_passed_on(const Facts *variables)
{
    g_autoptr(GRegex) reference = g_regex_new(REFERENCE, G_REGEX_RAW, 0, NULL);
    FOR_EACH (const Fact, variable, variables) {
        FOR_EACH_MATCH (match, reference, variable->value) {
            g_autofree char *name = g_match_info_fetch(match, 1);
            if (g_getenv(name)) {
                secrets_note_value(g_getenv(name));
                secrets_note(variable->name, g_getenv(name));
            }
        }
    }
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
    int start, end;
    FOR_EACH_MATCH (match, pattern(which), text) {
        if (g_match_info_fetch_pos(match, 0, &start, &end))
            memset(hidden + start, true, end - start);
    }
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
    for (Pattern which = 0; which <= FIND_ASSIGNMENTS; which++)
        mark_matches(text, which, hidden);
    return hide(text, hidden);
}

char *secrets_mask_name(const char *name)
{
    g_autofree bool *hidden = g_new0(bool, strlen(name) + 1);
    mark_values(name, sure_values, hidden);
    for (Pattern which = 0; which <= FIND_WORDS && strpbrk(name, "@= "); which++)
        mark_matches(name, which, hidden);
    return hide(name, hidden);
}
