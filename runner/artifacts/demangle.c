#include "runner/artifacts/demangle.h"

#include <glib.h>

/* From the C++ runtime, whose header C cannot include. */
char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

char *demangle(const char *symbol)
{
    /* Without the check, a C function named "f" would come back as "float". */
    char *name = g_str_has_prefix(symbol, "_Z") ? __cxa_demangle(symbol, NULL, NULL, NULL) : NULL;
    return name ? name : g_strdup(symbol);
}
