/* A unit is read as QUANTITY or QUANTITY/DIVISOR. Whatever is not understood keeps its spelling, so
 * it compares only with itself. */
#include "gate/model/unit.h"

#include <math.h>

const char *const better_names[] = {"unknown", "lower", "higher", NULL};

static const Unit unknown = {"", 1, BETTER_UNKNOWN};

/* Spellings are in lower case, without a plural s, and between spaces. */
typedef struct {
    const char *spellings;
    Unit unit;
} Spelling;

static const Spelling quantities[] = {
    {" ps psec picosecond ", {UNIT_SECONDS, 1e-12, BETTER_LOWER}},
    {" ns nsec nanosecond nano ", {UNIT_SECONDS, 1e-9, BETTER_LOWER}},
    {" us usec \u00B5s \u00B5sec \u03BCs \u03BCsec microsecond micro ",
     {UNIT_SECONDS, 1e-6, BETTER_LOWER}},
    {" ms msec millisecond milli ", {UNIT_SECONDS, 1e-3, BETTER_LOWER}},
    {" s sec second ", {UNIT_SECONDS, 1, BETTER_LOWER}},
    {" min minute ", {UNIT_SECONDS, 60, BETTER_LOWER}},
    {" h hr hour ", {UNIT_SECONDS, 3600, BETTER_LOWER}},
    {" alloc allocation malloc ", {"allocs", 1, BETTER_LOWER}},
    {" % percent ", {"%", 1, BETTER_UNKNOWN}},
    {" tok token ", {"tokens", 1, BETTER_UNKNOWN}},
    {" tps ", {"tps", 1, BETTER_HIGHER}},
    {" fps ", {"frames/s", 1, BETTER_HIGHER}},
    {" qps ", {"queries/s", 1, BETTER_HIGHER}},
    {" rps ", {"requests/s", 1, BETTER_HIGHER}},
    {" req request ", {"requests", 1, BETTER_UNKNOWN}},
    {" it iter iteration ", {"iterations", 1, BETTER_UNKNOWN}},
    {0},
};

/* These take a prefix. */
static const Spelling scalable_quantities[] = {
    {" b byte ", {UNIT_BYTES, 1, BETTER_LOWER}},
    {" bit ", {"bits", 1, BETTER_LOWER}},
    {" bps ", {"bits/s", 1, BETTER_HIGHER}},
    {" byteps ", {UNIT_BYTES "/s", 1, BETTER_HIGHER}},
    {" cycle clock clk ", {"cycles", 1, BETTER_LOWER}},
    {" instruction instr insn ", {"instructions", 1, BETTER_LOWER}},
    {" flops ", {"FLOP/s", 1, BETTER_HIGHER}},
    {" flop ", {"FLOP", 1, BETTER_UNKNOWN}},
    {" op operation ", {"ops", 1, BETTER_UNKNOWN}},
    {" iops ", {"IOPS", 1, BETTER_HIGHER}},
    {" hz ", {"Hz", 1, BETTER_HIGHER}},
    {" elem element item ", {"items", 1, BETTER_UNKNOWN}},
    {0},
};

static const struct {
    const char *spelling;
    double scale;
} prefixes[] = {
    {"", 1},        {"k", 1e3},       {"kilo", 1e3},    {"ki", 0x1p10},   {"kibi", 0x1p10},
    {"m", 1e6},     {"mega", 1e6},    {"mi", 0x1p20},   {"mebi", 0x1p20}, {"g", 1e9},
    {"giga", 1e9},  {"gi", 0x1p30},   {"gibi", 0x1p30}, {"t", 1e12},      {"tera", 1e12},
    {"ti", 0x1p40}, {"tebi", 0x1p40}, {"p", 1e15},      {"peta", 1e15},
};

/* Dividing by one of these changes nothing: every benchmark's value is for one iteration. */
#define ITERATION_SPELLINGS " op it iter iteration call run loop "

static bool spelled_in(const char *spellings, const char *word)
{
    size_t length = strlen(word);
    size_t singular = length > 2 && word[length - 1] == 's' ? length - 1 : length;
    for (const char *at = spellings + 1; *at; at += strcspn(at, " ") + 1) {
        size_t spelled = strcspn(at, " ");
        if ((spelled == length || spelled == singular) && strncmp(at, word, spelled) == 0)
            return true;
    }
    return false;
}

static const Unit *look_up(const Spelling *table, const char *word)
{
    for (; table->spellings; table++) {
        if (spelled_in(table->spellings, word))
            return &table->unit;
    }
    return NULL;
}

/* The same unit, called "quantity" or "quantity/divisor". */
static Unit named(Unit unit, const char *quantity, const char *divisor)
{
    g_snprintf(unit.name, sizeof unit.name, "%s%s%s", quantity, divisor ? "/" : "",
               divisor ? divisor : "");
    const char *whole_characters;
    g_utf8_validate(unit.name, -1, &whole_characters);
    unit.name[whole_characters - unit.name] = '\0';
    return unit;
}

/* The text in lower case. Only case tells "Gb" from "GB" and "MBps" from "Mbps", so those become
 * "gbit" and "mbyteps". "mb", all in lower case, is taken for megabytes. */
static char *folded(const char *text)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);
    size_t prefix = strspn(lower, "kmgtp") == 1 ? 1 + (lower[1] == 'i') : 0;
    if (g_ascii_isupper(*text) && g_str_equal(text + prefix, "b"))
        return g_strconcat(lower, "it", NULL);
    if (g_str_equal(text + prefix, "Bps"))
        return g_strdup_printf("%.*sbyteps", (int)prefix, lower);
    return g_steal_pointer(&lower);
}

static Unit parse_quantity(const char *text)
{
    g_autofree char *word = folded(text);
    const Unit *known = look_up(quantities, word);
    if (known)
        return *known;
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        if (!g_str_has_prefix(word, prefixes[i].spelling))
            continue;
        if ((known = look_up(scalable_quantities, word + strlen(prefixes[i].spelling)))) {
            Unit scaled = *known;
            scaled.scale *= prefixes[i].scale;
            return scaled;
        }
    }
    return named(unknown, text, NULL);
}

static Unit parse_rate(const char *text, Unit quantity, Unit period)
{
    /* "MS/s" is megasamples, but "ms/s" may be pauses or audio made, and has no direction. */
    Better better = BETTER_HIGHER;
    if (g_str_equal(quantity.name, UNIT_SECONDS)) {
        better = g_str_has_suffix(text, "S") ? BETTER_HIGHER : BETTER_UNKNOWN;
        quantity = named(unknown, text, NULL);
    }
    /* "GFLOPS/s" says "per second" twice. */
    Unit rate = {.scale = quantity.scale / period.scale, .better = better};
    return named(rate, quantity.name, g_str_has_suffix(quantity.name, "/s") ? NULL : period.name);
}

Unit unit_parse(const char *text)
{
    g_autoptr(GString) spelled = g_string_new(text);
    g_string_replace(spelled, " per ", "/", 1);
    char *copy = g_strstrip(spelled->str), *slash = strrchr(copy, '/');
    if (!slash)
        return parse_quantity(copy);

    *slash = '\0';
    const char *dividend = g_strchomp(copy), *divisor = g_strchug(slash + 1);
    Unit quantity = parse_quantity(dividend), by = parse_quantity(divisor);
    if (g_str_equal(by.name, UNIT_SECONDS) || g_str_equal(by.name, "cycles"))
        return parse_rate(dividend, quantity, by);
    if (quantity.better == BETTER_UNKNOWN)
        return named(unknown, dividend, divisor);
    g_autofree char *word = g_ascii_strdown(divisor, -1);
    return spelled_in(ITERATION_SPELLINGS, word) ? quantity
                                                 : named(quantity, quantity.name, divisor);
}

double unit_convert(Unit unit, double value)
{
    /* A billion is exact as a double, and a billionth is not. */
    double divisor = round(1 / unit.scale);
    return divisor > 1 && 1 / divisor == unit.scale ? value / divisor : value * unit.scale;
}

bool unit_is_time(const char *text)
{
    Unit unit = unit_parse(text);
    return g_str_equal(unit.name, UNIT_SECONDS);
}
