/* This process's environment. */
#pragma once

#include <glib.h>

/* NULL if the variable is unset or empty: a CI runner sets those that do not apply to "". */
static inline const char *variable_get(const char *name)
{
    const char *value = g_getenv(name);
    return value && *value ? value : NULL;
}
