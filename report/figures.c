#include "report/figures.h"

#include "gate/model/unit.h"

#include <math.h>

typedef struct {
    double size;
    const char *prefix;
} Scale;

/* Largest first, down to a row of size 0. */
static const Scale time_scales[] = {{1, ""}, {1e-3, "m"}, {1e-6, "µ"}, {1e-9, "n"}, {0}};
static const Scale byte_scales[] = {{0x1p40, "Ti"}, {0x1p30, "Gi"}, {0x1p20, "Mi"},
                                    {0x1p10, "Ki"}, {1, ""},        {0}};
static const Scale rate_scales[] = {{1e15, "P"}, {1e12, "T"}, {1e9, "G"}, {1e6, "M"}, {1, ""}, {0}};

static const Scale *fitting(const Scale *scale, double value)
{
    while (scale[1].size && fabs(value) < scale->size * 0.99995)
        scale++;
    return scale;
}

/* Whether the unit is `quantity`, alone or over something: "s", "s/token". */
static bool counts(const char *unit, const char *quantity)
{
    return g_str_has_prefix(unit, quantity) && strcspn(unit, "/") == strlen(quantity);
}

char *figure_unit(double value, const char *unit, double *size)
{
    const Scale *scale = &(Scale){1, ""};
    if (g_str_has_suffix(unit, "/s"))
        scale = fitting(rate_scales, value);
    else if (counts(unit, UNIT_SECONDS) && value != 0)
        scale = fitting(time_scales, value);
    else if (counts(unit, UNIT_BYTES))
        scale = fitting(byte_scales, value);
    *size = scale->size;
    if (counts(unit, UNIT_BYTES))
        return g_strconcat(scale->prefix, "B", unit + strlen(UNIT_BYTES), NULL);
    bool word = *scale->prefix && scale->size > 1 && g_ascii_islower(*unit); /* "M items/s" */
    return g_strconcat(scale->prefix, word ? " " : "", unit, NULL);
}

char *figure_quantity(double value, const char *unit)
{
    if (!isfinite(value))
        return g_strdup("");
    double size;
    g_autofree char *shown = figure_unit(value, unit, &size);
    bool whole = size == 1 && value == floor(value) && !g_str_equal(unit, UNIT_SECONDS);
    double scaled = value / size, magnitude = fabs(scaled);
    if (magnitude != 0 && (magnitude < 1e-4 || magnitude >= 1e15))
        return g_strchomp(g_strdup_printf("%.3e %s", scaled, shown));
    int decimals = whole || magnitude == 0 ? 0 : 3 - (int)floor(log10(magnitude * 1.00005));
    return g_strchomp(g_strdup_printf("%.*f %s", MAX(decimals, 0), scaled, shown));
}

char *figure_share(double fraction)
{
    if (!isfinite(fraction))
        return g_strdup("");
    double percent = fabs(fraction) * 100;
    return g_strdup_printf("%.*f%%",
                           percent >= 99.95                      ? 0
                           : percent >= 0.995 || percent < 0.005 ? 1
                                                                 : 2,
                           percent);
}

char *figure_change(double fraction)
{
    g_autofree char *size = figure_share(fraction);
    bool signless = !*size || fabs(fraction) < 0.00005;
    return g_strconcat(signless ? "" : fraction > 0 ? "+" : "-", size, NULL);
}

char *figure_interval(double low, double high)
{
    g_autofree char *from = figure_change(low), *to = figure_change(high);
    return *from && *to ? g_strdup_printf("[%s, %s]", from, to) : g_strdup("");
}
