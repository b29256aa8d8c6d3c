#include "gate/causes/traits.h"

#include "util/list.h"

#include <math.h>

/* Counters repeat to within a percent or so. */
#define LEAST_MOVE 1.05

Trait *traits_find(const GPtrArray *traits, const char *name)
{
    FOR_EACH (Trait, trait, traits) {
        if (g_str_equal(trait->name, name))
            return trait;
    }
    return NULL;
}

Trait *traits_get(GPtrArray *traits, const char *name, const char *unit, double initial)
{
    Trait *trait = traits_find(traits, name);
    if (!trait) {
        trait = record_append(traits, &trait_type);
        *trait = (Trait){g_strdup(name), g_strdup(unit), {initial, initial}};
    }
    return trait;
}

static double larger(const Trait *trait)
{
    return trait ? fmax(fmax(trait->value[SIDE_BASE], trait->value[SIDE_HEAD]), 0) : 0;
}

static bool is_in(const Trait *trait, const char *unit)
{
    return g_str_equal(trait->unit, unit);
}

/* What is added to both sides before they are divided, so that 0 → 3 events is no great move. */
static double padding(const Trait *trait, const GPtrArray *traits)
{
    if (is_in(trait, UNIT_EVENTS))
        return 1 +
               (larger(traits_find(traits, EXECUTED)) + larger(traits_find(traits, INSTRUCTIONS))) /
                   50;
    if (is_in(trait, UNIT_SECONDS))
        return larger(traits_find(traits, DURATION)) / 10;
    return is_in(trait, UNIT_BYTES) ? 4096 : is_in(trait, UNIT_FRACTION) ? 0.2 : 1;
}

static int by_movement(const void *first, const void *second)
{
    double a = (*(Trait *const *)first)->movement, b = (*(Trait *const *)second)->movement;
    return ORDER(b, a);
}

void traits_rank(GPtrArray *traits)
{
    for (guint i = traits->len; i-- > 0;) {
        Trait *trait = traits->pdata[i];
        double pad = padding(trait, traits);
        double ratio = (trait->value[SIDE_HEAD] + pad) / (trait->value[SIDE_BASE] + pad);
        trait->movement = fmax(fabs(log(ratio)), 0);
        if (larger(trait) == 0)
            g_ptr_array_remove_index(traits, i);
    }
    g_ptr_array_sort(traits, by_movement);
}

bool trait_moved(const Trait *trait)
{
    double base = trait->value[SIDE_BASE], head = trait->value[SIDE_HEAD];
    return head > LEAST_MOVE * base || base > LEAST_MOVE * head;
}

char *trait_value(const Trait *trait, Side side)
{
    static const char *const prefixes[] = {"n", "µ", "m", "", "k", "M", "G", "T"};
    double value = trait->value[side];
    if (!isfinite(value))
        return g_strdup("");
    if (is_in(trait, UNIT_FRACTION))
        return g_strdup_printf("%.*f%%", value > 0.0005 && value < 0.095, value * 100);

    bool time = is_in(trait, UNIT_SECONDS), bytes = is_in(trait, UNIT_BYTES);
    if (!time && !bytes && value < 1e5)
        return value < 100 ? g_strdup_printf("%.3g", value) : g_strdup_printf("%.0f", value);
    int step = value > 0 ? (int)floor(log10(value * 1.0005) / 3) : 0;
    step = CLAMP(step, time ? -3 : 0, 4);
    return g_strdup_printf("%.3g %s%s", value / pow(1000, step), prefixes[step + 3],
                           time    ? "s"
                           : bytes ? "B"
                                   : "");
}

char *trait_phrase(const Trait *trait)
{
    g_autofree char *base = trait_value(trait, SIDE_BASE), *head = trait_value(trait, SIDE_HEAD);
    bool counted = is_in(trait, UNIT_EVENTS) || is_in(trait, UNIT_PLAIN);
    double ratio = trait->value[SIDE_HEAD] / trait->value[SIDE_BASE];
    if (!*base || !*head || g_str_equal(base, head))
        return counted ? g_strdup_printf("%s %s", *head ? head : base, trait->name)
                       : g_strdup_printf("%s is %s", trait->name, *head ? head : base);
    if (counted)
        return g_strdup_printf("%s → %s %s", base, head, trait->name);
    if (is_in(trait, UNIT_BYTES) && ratio >= 1.95 && ratio < 1000)
        return g_strdup_printf("%s is %.*f times larger", trait->name, ratio < 9.95, ratio);
    return g_strdup_printf("%s goes from %s to %s", trait->name, base, head);
}

char *traits_phrase(const GPtrArray *traits, guint most)
{
    GString *text = g_string_new(NULL);
    guint count = MIN(traits->len, most);
    for (guint i = 0; i < count; i++) {
        g_autofree char *phrase = trait_phrase(traits->pdata[i]);
        g_string_append_printf(text, "%s%s", !i ? "" : i + 1 < count ? ", " : ", and ", phrase);
    }
    return g_string_free(text, FALSE);
}
