/* What a build leaves outside its side dir, where the other side's build can replace it: files, and
 * container images. Each has a hash of its content. A shared cache gets new files or equal ones, so
 * what two builds leave under one name with different content is their own product. */
#pragma once

#include "gate/model/metric.h"
#include "runner/process/exec_log.h"
#include "runner/workspace/workspace.h"

/* Fills `left` for a build that began at that many microseconds, by absolute path or image tag. The
 * files are those that its `uses` wrote, and any new ones at the paths in its command, in
 * the side dir's variables and on PATH. */
void outside_note(Facts *left, const SideDir *dir, const Process *build, const GPtrArray *uses,
                  gint64 began);

/* What a side must not use. For base, that is whatever both builds left, with different content.
 * For head, it is the programs that only base's build left, as when an installer saw no need. */
GStrv outside_foreign(const Facts *base, const Facts *head, Side user);
