#include "util/error.h"

#include <errno.h>

void error_set_errno(GError **error, const char *format, ...)
{
    int cause = errno;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *action = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fail(error, "%s: %s", action, g_strerror(cause));
}

bool error_is(const GError *error, ErrorCode code)
{
    return g_error_matches(error, NOISEGATE_ERROR, (int)code);
}
