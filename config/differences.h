/* Which parts of head's config go with which of base's, and where they differ. */
#pragma once

#include "config/config.h"

/* Sets `only` on the benchmarks and `metrics` that base lacks. Where head has reworded a phase or a
 * metric, adds base's wording, without which base's output could not be read. */
void config_relate(Config *head, const Config *base);

/* The keys by which head changed what is measured, such as "`run` of decode"; NULL for none. */
GStrv config_work_differences(const Config *head, const Config *base);

/* Those, and the keys that differ among the ones by which each side is built. */
GStrv config_differences(const Config *head, const Config *base);

/* The item of one of base's lists that has this name, or else the first that is renamed to it. */
void *config_predecessor(const GPtrArray *base, const char *name, const Facts *aliases);
Benchmark *config_counterpart(const Benchmark *benchmark, const Config *head, const Config *base);

bool metric_sources_match(const MetricSource *a, const MetricSource *b);

/* Adds "`key` of benchmark" to `notes`. The benchmark is NULL for a key at the top. */
void config_note_if(bool affected, GStrv *notes, const char *key, const Benchmark *benchmark);
