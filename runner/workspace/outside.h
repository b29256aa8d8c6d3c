/* The files and container images that a build leaves outside its side dir, where the other side's
 * build can replace them. Each is noted with a hash of its content.
 *
 * Builds also write to shared caches, which is harmless: there, one name always has the same
 * content. So if two builds leave different content under one name, that is a product of the
 * build. */
#pragma once

#include "gate/model/metric.h"
#include "runner/process/exec_log.h"
#include "runner/workspace/workspace.h"

/* Fills `left` with a hash for each absolute path or image tag. `began` is when the build began, in
 * microseconds since 1970. The files are those that its `uses` wrote, and any new ones at the paths
 * in its command, in the side dir's variables and on PATH. */
void outside_note(Facts *left, const SideDir *dir, const char *command, const GPtrArray *uses,
                  gint64 began);

/* What a side must not use. For base, that is whatever both builds left, with different content.
 * For head, it is the programs that only base's build left, as when an installer saw no need. */
GStrv outside_foreign(const Facts *base, const Facts *head, Side user);
