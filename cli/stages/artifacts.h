/* What the stages that look at built code share. */
#pragma once

#include "cli/stages.h"
#include "runner/artifacts/compare.h"

/* Both commits' ids and times, and every second since the run began. */
Stamps *pipeline_stamps(const Pipeline *pipeline);

/* Of a site that was built by `side`'s recipe. */
Inventory *take_inventory(const Pipeline *pipeline, Site *site, Side side, const Stamps *stamps,
                          GError **error);

/* For artifacts that came out identical: fails, as invalid, if they are not made from the tree. */
bool prove_not_stale(Pipeline *pipeline, GError **error);

/* For the same: whether only sources changed, and no benchmark compiles any as it runs. */
bool nothing_to_measure(Pipeline *pipeline);

/* For artifacts that differ: the same proof, where a build number or a version may be all that
 * does. That is when no function changed its size, and the build has asked git for its commit since
 * watch_commit. */
bool prove_not_just_stamped(Pipeline *pipeline, GError **error);
void watch_commit(const Site *site);
