#pragma once

#include "gate/model/result.h"

/* One page that needs no other file. */
char *report_html(const Result *result);
