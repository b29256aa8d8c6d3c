/* Reports as plain lines. Users' text in them is inert: see text_inert. */
#pragma once

#include "gate/model/result.h"

/* The report for a terminal or a log: with the rows of report/digest.h, or with all. */
char *report_text(const Result *result, bool colour);
char *report_text_in_full(const Result *result, bool colour);

/* What `noisegate check` found: head's metrics, and whether each is gated. */
char *report_check(const Result *result, bool colour);

/* Only its errors, and whatever made it invalid. */
char *report_faults(const Result *result);
