#include "store/import.h"

#include <math.h>

static const char *first_given(const char *own, const char *otherwise)
{
    return own && *own ? own : otherwise;
}

bool import_observation(Import *import, Observation observation, GError **error)
{
    if (!isfinite(observation.value))
        return fail(error, "the value of `%s` is not a finite number", observation.id);
    observation.branch = first_given(observation.branch, import->branch);
    observation.gate = first_given(observation.gate, import->gate);
    observation.machine =
        first_given(observation.machine, first_given(import->machine, UNKNOWN_MACHINE));
    bool added = false;
    bool stored = store_add_observation(import->store, &observation, &added, error);
    import->added += added;
    import->known += !added;
    return stored;
}
