/* From what is known of a kernel to one sentence on why it is slower, or faster. */
#pragma once

#include "gate/causes/suspects.h"

/* The cause that the first fitting rule gives, with its figures. Where none fits, what moved most.
 * NULL if nothing is known. The suspect's lists of traits are ranked, and it gets the marks. */
char *rules_explain(Suspect *suspect);
