/* The explanations that only a page has room for. */
#pragma once

#include "gate/model/result.h"

/* A unified diff of two listings. */
void html_diff(GString *out, const char *diff);

/* The run's call stacks as a differential flame graph, if it has any. */
void html_flame_graph(GString *out, const BenchmarkRun *run);
