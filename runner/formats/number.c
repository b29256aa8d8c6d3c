#include "runner/formats/number.h"

#include "runner/formats/scan.h"
#include "util/list.h"

#include <math.h>

#define MINUS "\u2212"
#define PREFIXES "KMGTP"

/* Between thousands, besides the comma. */
#define GROUP_MARKS "_|'|\u2019|\u00A0|\u2009|\u202F"

/* After a word, a dash is a hyphen. */
#define SIGN "(?:(?<![\\w)\\]-])(?:-|" MINUS "))?"
#define MINUTES "(?:\\d+h)?\\d+m(?:in)? ?(?=\\d[\\d.]*s)"
#define CLOCK "\\d\\d?:(?:[0-5]\\d:)?(?=[0-5]\\d(?!\\d))"
#define HEXADECIMAL "0[xX][\\da-fA-F.]+(?:[pP][-+]?\\d+)?"
#define POINTS_THEN_COMMA "[1-9]\\d{0,2}(?:\\.\\d{3})+%s\\d+"
#define DIGITS "\\d+(?:%s\\d+|(?:" GROUP_MARKS ")\\d{3}(?!\\d))*(?:\\.\\d+)*(?:\\.(?=[eE][-+]\\d))?"
#define FRACTION "(?<![\\w.])\\.\\d+"
#define DECIMAL "(?:" POINTS_THEN_COMMA "|" DIGITS "|" FRACTION ")(?:[eE][-+]?\\d+)?"
#define NOT_FINITE "\\b(?i:nan|inf|infinity)\\b"

/* A lone m may be milli or minutes. Like u and n, it belongs to the number, and is not read. */
#define SUFFIX "(?:(?:[k" PREFIXES "]i?|[mun])(?![A-Za-z\\d]))?"

char *number_pattern(bool in_fields)
{
    const char *comma = in_fields ? "(?!)" : ",";
    return g_strdup_printf("((?>" SIGN "(?:(?<!\\w)(?:" MINUTES "|" CLOCK "))?"
                           "(?:" HEXADECIMAL "|" DECIMAL "|" NOT_FINITE ")))" SUFFIX,
                           comma, comma);
}

/* Cuts off a suffix such as k or Mi, and returns what it multiplies by. */
static double cut_suffix(GString *text)
{
    bool binary = g_str_has_suffix(text->str, "i");
    if (text->len < 2U + binary)
        return 1;
    size_t length = text->len - 1 - binary;
    const char *prefix = strchr(PREFIXES, text->str[length] == 'k' ? 'K' : text->str[length]);
    if (!prefix)
        return 1;
    g_string_truncate(text, length);
    return pow(binary ? 1024 : 1000, 1 + strlen(PREFIXES) - strlen(prefix));
}

/* "1h2m3.5", "2min 3.5" or "1:02:03.5". */
static double read_seconds(const char *text)
{
    g_auto(GStrv) parts = g_regex_split_simple("h(?=\\d+m)|m(?:in)? ?|:", text, G_REGEX_RAW, 0);
    double seconds = 0;
    FOR_EACH_TEXT (part, parts) {
        double number = fabs(scan_number(part));
        seconds = 60 * seconds + (part == *parts || number < 60 ? number : NAN);
    }
    return *text == '-' ? -seconds : seconds;
}

double number_read(const char *text)
{
    double plain = scan_grouped_number(text);
    if (!isnan(plain))
        return plain;
    g_autoptr(GString) usual = g_string_new(text);
    g_auto(GStrv) marks = g_strsplit(GROUP_MARKS, "|", -1);
    FOR_EACH_TEXT (mark, marks)
        g_string_replace(usual, mark, ",", 0);
    g_string_replace(usual, MINUS, "-", 1);
    if (strpbrk(usual->str, "m:"))
        return read_seconds(usual->str);
    double scale = cut_suffix(usual);
    return scale * scan_grouped_number(usual->str);
}
