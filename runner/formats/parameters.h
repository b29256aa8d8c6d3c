/* The settings by which a harness describes a case that has no name. */
#pragma once

#include "util/facts.h"
#include "util/json.h"

/* Of one case. */
#define MOST_PARAMETERS 256

/* Adds one, spelled the same whichever version or output mode wrote it: true is 1, 2.0 is 2, and
 * None is left out. A name that is given twice, with two values, keeps both. */
bool parameters_add(Facts *parameters, const char *name, const char *value, GError **error);

/* The same for each member of a JSON object that is no array or object. */
bool parameters_add_members(Facts *parameters, const cJSON *object, GError **error);

/* Those whose names match none of the globs. */
Facts *parameters_select(const Facts *record, char *const *excluded);

typedef struct {
    const char *name, *label;
    const char *usual; /* NULL stands for 0 */
} Setting;

/* Appends "/label=value,label=value" for those of `settings` that are not at their usual value. */
void parameters_describe(const Facts *parameters, const Setting *settings, GString *name);
