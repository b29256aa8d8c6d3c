#include "store/import.h"

#include "gate/model/redact.h"

#include <math.h>

static const char *first_given(const char *own, const char *otherwise)
{
    return own && *own ? own : otherwise;
}

bool import_run(Import *import, Result *result, GError **error)
{
    result_redact(result);
    Result filed = *result;
    if (import->project)
        filed.origin.project = (char *)import->project;
    bool added = false;
    bool stored = store_add_run(import->store, &filed, &added, error);
    import->runs.added += added;
    import->runs.known += !added;
    return stored;
}

bool import_observation(Import *import, Observation observation, GError **error)
{
    if (!isfinite(observation.value))
        return fail(error, "the value of `%s` is not a finite number", observation.id);
    observation.project =
        first_given(import->project, first_given(observation.project, import->origin));
    observation.branch = first_given(observation.branch, import->branch);
    observation.gate = first_given(observation.gate, import->gate);
    observation.machine =
        first_given(observation.machine, first_given(import->machine, UNKNOWN_MACHINE));
    bool added = false;
    bool stored = store_add_observation(import->store, &observation, &added, error);
    import->values.added += added;
    import->values.known += !added;
    return stored;
}
