#pragma once

#include "report/html/markup.h"

/* The body of a run's page. */
void html_run(GString *out, const Result *result);

/* A comparison's tables of metrics and of kernels, each row with its samples. */
void html_metrics(GString *out, const Comparison *comparison);
