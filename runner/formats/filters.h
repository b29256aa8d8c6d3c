/* Telling a harness which cases to run, in its own syntax.
 *
 * A filter may take in more cases than were asked for, which costs only time. So a name that the
 * syntax cannot spell is widened, if need be to all cases. */
#pragma once

#include "util/error.h"

typedef struct CaseFilter CaseFilter;

const CaseFilter *case_filter_find(const char *format, GError **error);

/* `cases` are names as the format's reader gives them. From a `*` or `?` on, any ending will do.
 * NULL stands for all cases. */
char *case_filter_text(const CaseFilter *filter, char *const *cases);

/* Whether the text is several arguments, and not one. */
bool case_filter_is_words(const CaseFilter *filter);
