#pragma once

#include "gate/result.h"

/* One page that needs no other file. */
char *report_html(const Result *result);
