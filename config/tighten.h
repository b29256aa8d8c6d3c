/* A change must not be able to loosen the gate that judges it. A looser setting takes effect once
 * it has been merged, and is base's too. */
#pragma once

#include "config/config.h"

/* Sets `only` on the benchmarks that base lacks. Where head has reworded a phase, adds base's
 * wording, without which base's log could not be read. */
void config_relate(Config *head, const Config *base);

/* Wherever base's config is the stricter, makes head's as strict, and takes over the benchmarks
 * that it dropped. Returns the keys that were affected, such as "`threshold` of decode". */
GStrv config_tighten(Config *head, Config *base);

/* The keys by which head changed what is measured, such as "`run` of decode"; NULL for none. */
GStrv config_work_differences(const Config *head, const Config *base);

/* Those, and the keys that differ among the ones by which each side is built. */
GStrv config_differences(const Config *head, const Config *base);
