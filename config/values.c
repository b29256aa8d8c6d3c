#include "config/values.h"

#include <math.h>

#define LONGEST_DURATION (30 * 86400.0)

/* The text after a leading number that is finite and not negative, or NULL. */
static const char *after_number(const char *text, double *number)
{
    char *end;
    *number = g_ascii_strtod(text, &end);
    if (end == text || !isfinite(*number) || *number < 0)
        return NULL;
    while (*end && g_unichar_isspace(g_utf8_get_char_validated(end, -1)))
        end = g_utf8_next_char(end);
    return end;
}

bool value_number(const char *text, double *number, GError **error)
{
    return g_strcmp0(after_number(text, number), "") == 0 ||
           fail(error, "`%s` is not a number of 0 or more", text);
}

bool value_percentage(const char *text, double *fraction, GError **error)
{
    double number;
    const char *rest = after_number(text, &number);
    *fraction = number / 100;
    if (rest && (g_str_equal(rest, "%") || (!*rest && number == 0)))
        return true;
    if (rest && !*rest && number < 1)
        return fail(error, "`%s` is ambiguous without a percent sign; write %g%% or %g%%", text,
                    number * 100, number);
    if (rest && !*rest)
        return fail(error, "`%s` is ambiguous without a percent sign; write %g%%", text, number);
    return fail(error, "`%s` is not a percentage; write it like 2%% or 0.5%%", text);
}

bool value_duration(const char *text, double *seconds, GError **error)
{
    static const struct {
        const char *suffix;
        double seconds;
    } suffixes[] = {{"", 1},         {"ms", 1e-3}, {"s", 1},       {"sec", 1},
                    {"seconds", 1},  {"m", 60},    {"min", 60},    {"minute", 60},
                    {"minutes", 60}, {"h", 3600},  {"hour", 3600}, {"hours", 3600}};
    double number;
    const char *rest = after_number(text, &number);
    for (size_t i = 0; rest && i < G_N_ELEMENTS(suffixes); i++) {
        *seconds = number * suffixes[i].seconds;
        if (g_str_equal(rest, suffixes[i].suffix))
            return (*seconds > 0 && *seconds <= LONGEST_DURATION) ||
                   fail(error, "`%s` must be more than 0 and at most 30 days", text);
    }
    return fail(error, "`%s` is not a duration; write it like 90s, 5m or 2h", text);
}

bool value_variable_name(const char *text, GError **error)
{
    return g_regex_match_simple("^[A-Za-z_][A-Za-z0-9_]*\\z", text, 0, 0) ||
           fail(error, "`%s` cannot name a variable; use letters, digits and `_`", text);
}
