#include "gate/verdict/rules.h"

Better rules_direction(const GateRules *rules, const char *id, Source source, Better proposed)
{
    if (!rules || (source != SOURCE_HARNESS && source != SOURCE_PHASE))
        return proposed;
    if (metric_id_matches(id, rules->higher))
        return BETTER_HIGHER;
    if (metric_id_matches(id, rules->lower))
        return BETTER_LOWER;
    if (!proposed && metric_id_matches(id, rules->newly_higher))
        return BETTER_HIGHER;
    if (!proposed && metric_id_matches(id, rules->newly_lower))
        return BETTER_LOWER;
    return proposed;
}

bool rules_gate(const GateRules *rules, const char *id, bool proposed)
{
    return rules ? (proposed && rules_keep_defaults(rules)) || metric_id_matches(id, rules->gate)
                 : proposed;
}
