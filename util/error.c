#include "util/error.h"

#include "util/text.h"

#include <errno.h>

void error_set_errno(GError **error, const char *format, ...)
{
    int cause = errno;
    g_autofree char *action = FORMATTED(format);
    fail(error, "%s: %s", action, g_strerror(cause));
}

bool error_is(const GError *error, ErrorCode code)
{
    return g_error_matches(error, NOISEGATE_ERROR, (int)code);
}
