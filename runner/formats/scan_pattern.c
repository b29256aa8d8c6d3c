/* A config's pattern may take a piece of a number, as [\d.]+ does of 2,100.5. So each capture is
 * held against the numbers that stand around it. */
#include "runner/formats/number.h"
#include "runner/formats/scan.h"
#include "util/quote.h"
#include "util/text.h"

#include <math.h>

/* How far around a capture a number may reach. */
#define REACH 64

/* What a pattern spells out right beside its value is no part of the number: the comma of
 * `\w+,{value}`, or the K of `(?<value>\d+)K`. */
#define BESIDE_VALUE                                                                               \
    "((?<!\\(\\?)[,:-]|0m)?(?:\\{value\\}|(?=\\(\\?P?<value>)(\\((?:[^()]|(?2))*\\)))"             \
    "([A-Za-z](?![?*]))?"

typedef struct {
    const char *text;
    int length;
    const char *unit;
    GRegex *pattern, *number;
    bool spells_before, spells_after;
} Scan;

static void scan_clear(Scan *scan)
{
    g_clear_pointer(&scan->pattern, g_regex_unref);
    g_clear_pointer(&scan->number, g_regex_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scan, scan_clear)

/* Offsets in a text. */
typedef struct {
    int start, end;
} Span;

static Span span_of(const GMatchInfo *match, int group)
{
    Span span = {0};
    g_match_info_fetch_pos(match, group, &span.start, &span.end);
    return span;
}

static bool compile(Scan *scan, const char *pattern, GError **error)
{
    g_autoptr(GRegex) beside = g_regex_new(BESIDE_VALUE, 0, 0, NULL);
    g_autoptr(GMatchInfo) spelled = NULL;
    Span before = {0}, after = {0};
    if (g_regex_match(beside, pattern, 0, &spelled)) {
        before = span_of(spelled, 1);
        after = span_of(spelled, 3);
    }
    scan->spells_before = before.end > before.start;
    scan->spells_after = after.end > after.start;

    g_autofree char *number = number_pattern(scan->spells_before && pattern[before.start] == ',');
    g_autofree char *value = g_strconcat(scan->spells_before ? "" : "(?<!\\d|\\d[.,])",
                                         "\\+?(?<value>", number, ")", NULL);
    g_autoptr(GString) whole = g_string_new(pattern);
    g_string_replace(whole, "{value}", value, 0);
    scan->number = g_regex_new(number, G_REGEX_RAW, 0, NULL);
    return (scan->pattern = g_regex_new(whole->str, CONFIG_PATTERN_FLAGS, 0, error));
}

/* What a group took, without the spaces around it. Empty if the pattern has no such group. */
static Span captured(const Scan *scan, const GMatchInfo *match, const char *group)
{
    Span span = {0};
    g_match_info_fetch_named_pos(match, group, &span.start, &span.end);
    while (span.start < span.end && g_ascii_isspace(scan->text[span.start]))
        span.start++;
    while (span.start < span.end && g_ascii_isspace(scan->text[span.end - 1]))
        span.end--;
    return span;
}

static char *text_of(const Scan *scan, Span span)
{
    return span.end > span.start ? g_strndup(scan->text + span.start, span.end - span.start) : NULL;
}

/* The only space that a number holds is that of "1m 30s" or "1min 30s". */
static int word_start(const Scan *scan, int at)
{
    int least = MAX(at - REACH, 0);
    while (at > least &&
           (!g_ascii_isspace(scan->text[at - 1]) || (at > 1 && strchr("mn", scan->text[at - 2]))))
        at--;
    return at;
}

/* Whether a number lies partly inside `value` and partly outside. */
static bool cuts_a_number(const Scan *scan, Span value, bool suffix_is_unit)
{
    int from = scan->spells_before ? value.start : word_start(scan, value.start);
    value = (Span){value.start - from, value.end - from};
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match_full(scan->number, scan->text + from,
                            MIN(value.end + REACH, scan->length - from), 0, 0, &match, NULL);
         g_match_info_matches(match); g_match_info_next(match, NULL)) {
        Span number = span_of(match, suffix_is_unit ? 1 : 0);
        if (number.end > value.start && number.start < value.end &&
            (number.start < value.start || number.end > value.end))
            return true;
        if (number.end >= value.end)
            break;
    }
    return false;
}

/* The unit that follows the value where the pattern has ended, or NULL: a program may go from 900ms
 * to 1.5s. A word after a space may also label the next number, so it has to fit the config. */
static char *unit_after(const Scan *scan, Span value, Span match)
{
    bool apart = scan->text[value.end] == ' ';
    if (value.end + apart < match.end)
        return NULL;
    g_autofree char *text = g_strndup(scan->text + value.end + apart, REACH);
    text[strcspn(text, " \t\r\n,.;()[]|\"")] = '\0';
    if (!*text || (apart && g_str_equal(text, "min")))
        return NULL;
    Unit printed = unit_parse(text), declared = unit_parse(scan->unit ? scan->unit : text);
    bool fits = !apart || g_str_equal(printed.name, declared.name);
    return fits && printed.better != BETTER_UNKNOWN ? g_steal_pointer(&text) : NULL;
}

static size_t indent_of(const Scan *scan, Span name)
{
    int start = name.start;
    while (start > 0 && (scan->text[start - 1] == ' ' || scan->text[start - 1] == '\t'))
        start--;
    return name.start - start;
}

static bool read_match(const Scan *scan, const GMatchInfo *found, MatchReader *read, void *data,
                       GError **error)
{
    Span value = captured(scan, found, "value"), unit = captured(scan, found, "unit");
    Span name = captured(scan, found, "name");
    g_autofree char *value_text = text_of(scan, value), *name_text = text_of(scan, name);
    g_autofree char *unit_text = text_of(scan, unit);
    Match match = {value_text ? value_text : "", NAN, .name = name_text, .text = scan->text,
                   .indent = indent_of(scan, name)};
    if (value_text) {
        bool suffix_is_unit = scan->spells_after || (unit_text && unit.start == value.end);
        match.at = value.start;
        match.cut = cuts_a_number(scan, value, suffix_is_unit);
        match.number = number_read(value_text);
        unit_text = unit_text ? unit_text : unit_after(scan, value, span_of(found, 0));
    }
    match.unit = unit_text ? unit_text : scan->unit;
    if (strchr(match.value, ':') && match.unit && !g_str_equal(match.unit, UNIT_SECONDS))
        match.number = NAN;
    return read(&match, data, error);
}

bool scan_pattern(const char *text, const char *pattern, const char *unit, MatchReader *read,
                  void *data, GError **error)
{
    g_auto(Scan) scan = {text, (int)strlen(text), unit};
    g_autoptr(GError) cause = NULL;
    g_autoptr(GMatchInfo) match = NULL;
    bool found = compile(&scan, pattern, &cause) &&
                 g_regex_match_full(scan.pattern, text, scan.length, 0, 0, &match, &cause);
    while (found && read_match(&scan, match, read, data, &cause))
        found = g_match_info_next(match, &cause);
    return !cause || fail(error, "%s", cause->message);
}

bool match_fail(const Match *match, const char *cause, GError **error)
{
    g_autofree char *value = quote_words(match->value);
    g_autofree char *line = quote_line(match->text, match->at);
    return fail(error, "%s\n`%s` in: %s", cause, value, line);
}

bool match_is_whole(const Match *match, GError **error)
{
    return !match->cut ||
           match_fail(match,
                      "its pattern takes only a piece of a number; write {value} in place of the "
                      "group, to match all of it",
                      error);
}
