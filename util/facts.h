/* A short map from names to text that keeps the order in which the names were first set. */
#pragma once

#include <glib.h>

typedef struct {
    char *name;
    char *value;
} Fact;

typedef GPtrArray Facts; /* of Fact */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Facts, g_ptr_array_unref)

Facts *facts_new(void);
Facts *facts_copy(const Facts *facts);

/* Without a search, for a name that is known to be new. */
void facts_append(Facts *facts, const char *name, const char *value);

void facts_set(Facts *facts, const char *name, const char *value);
void facts_printf(Facts *facts, const char *name, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Sets everything that `more` holds. */
void facts_merge(Facts *facts, const Facts *more);

/* NULL when the name is not set, or `facts` is NULL. */
const char *facts_get(const Facts *facts, const char *name);

/* "a=1" and "b=2", joined by `separator`. */
char *facts_join(const Facts *facts, const char *separator);
