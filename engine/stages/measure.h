/* What measuring two commits and measuring variants have in common. */
#pragma once

#include "config/rows.h"
#include "engine/stages.h"
#include "runner/measure/interleaver.h"

/* Gives `row` its arms, in memory that the caller frees. */
typedef bool ArmMaker(Pipeline *pipeline, BenchmarkRow *row, GError **error);

/* Measures each of the pipeline's rows. `page_cache` may be NULL. */
bool measure_rows(Pipeline *pipeline, ArmMaker *make_arms, PageCache *page_cache, GError **error);
