/* Reports as plain lines. Users' text in them is inert: see text_inert. */
#pragma once

#include "gate/model/result.h"

/* The report for a terminal or a log. */
char *report_text(const Result *result, bool colour);

/* What `noisegate check` found: head's metrics, and whether each is gated. */
char *report_check(const Result *result, bool colour);

/* Only its errors, and whatever made it invalid. */
char *report_faults(const Result *result);
