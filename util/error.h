/* One error domain with few codes: the detail is in the message, which names the cause and, where
 * there is one, the fix. Messages start in lower case and end without a full stop. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define NOISEGATE_ERROR (g_quark_from_static_string("noisegate"))

typedef enum {
    ERROR_FAILED,    /* could not measure: exit 2 */
    ERROR_INVALID,   /* the comparison cannot be trusted: exit 3 */
    ERROR_CANCELLED, /* SIGINT or SIGTERM arrived */
} ErrorCode;

/* Each sets or extends `error` and is false, so that a function can `return fail(...)`. */
#define fail(error, ...) fail_with(error, ERROR_FAILED, __VA_ARGS__)
#define fail_with(error, code, ...)                                                                \
    (g_set_error(error, NOISEGATE_ERROR, code, __VA_ARGS__), error_false())
#define fail_within(error, ...) (g_prefix_error(error, __VA_ARGS__), error_false())
#define fail_errno(error, ...) (error_set_errno(error, __VA_ARGS__), error_false())

/* The message, a colon, and the text of errno. */
void error_set_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

bool error_is(const GError *error, ErrorCode code);

/* A call, not a constant, so that the macros may stand alone as statements. */
static inline bool error_false(void)
{
    return false;
}
