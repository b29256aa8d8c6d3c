#include "gate/preview.h"

static bool named(char *const *globs, const Reading *reading, const char *row)
{
    g_autofree char *id = globs ? reading_id(reading, row) : NULL;
    return id && metric_id_matches(id, globs);
}

bool preview_gated(const GateRules *rules, const Reading *reading, const char *row)
{
    bool proposed = reading->role == ROLE_GATED;
    if (!rules || !rules->gate)
        return proposed;
    return named(rules->gate, reading, row) || (proposed && rules->gate_extends);
}

Better preview_direction(const GateRules *rules, const Reading *reading, const char *row)
{
    if (rules && named(rules->higher, reading, row))
        return BETTER_HIGHER;
    return rules && named(rules->lower, reading, row) ? BETTER_LOWER : reading->better;
}
