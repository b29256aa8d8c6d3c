/* The settings by which a harness describes a case that has no name. */
#pragma once

#include "util/facts.h"
#include "util/json.h"

/* Of one case. */
#define MOST_PARAMETERS 256

/* Adds one, spelled the same whichever version or output mode wrote it: true is 1, 2.0 is 2, and
 * None is left out. A name that is given twice, with two values, keeps both. */
bool parameters_add(Facts *parameters, const char *name, const char *value, GError **error);

/* The same for a JSON value, which may be NULL. A list or object is spelled as JSON. */
bool parameters_add_json(Facts *parameters, const char *name, const cJSON *value, GError **error);

/* Those members of an object that are no list or object, by their names in lower case. */
Facts *parameters_of(const cJSON *object, GError **error);

/* Leaves out those that `excluded` has a glob for, or lists as "name=value". */
Facts *parameters_select(const Facts *record, char *const *excluded);

typedef struct {
    const char *name, *label;
    const char *usual; /* NULL stands for 0 */
} Setting;

/* Appends "/label=value,label=value" for those of `settings` that are not at their usual value. */
void parameters_describe(const Facts *parameters, const Setting *settings, GString *name);

/* Appends "/name=value,name=value", in alphabetical order, for those that `settings` does not list
 * and that are not 0. So a setting that a later version of the harness adds makes another case. */
void parameters_describe_others(const Facts *parameters, const Setting *settings, GString *name);
