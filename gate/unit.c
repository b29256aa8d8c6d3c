#include "gate/unit.h"

const char *const better_names[] = {"unknown", "lower", "higher", NULL};

static const struct {
    const char *spelling;
    Unit unit;
} units[] = {
    {"s", {UNIT_SECONDS, 1, BETTER_LOWER}},     {"ms", {UNIT_SECONDS, 1e-3, BETTER_LOWER}},
    {"us", {UNIT_SECONDS, 1e-6, BETTER_LOWER}}, {"ns", {UNIT_SECONDS, 1e-9, BETTER_LOWER}},
    {"bytes", {UNIT_BYTES, 1, BETTER_LOWER}},
};

Unit unit_parse(const char *text)
{
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (g_str_equal(text, units[i].spelling))
            return units[i].unit;
    }
    return (Unit){g_intern_string(text), 1,
                  g_str_has_suffix(text, "/s") ? BETTER_HIGHER : BETTER_UNKNOWN};
}
