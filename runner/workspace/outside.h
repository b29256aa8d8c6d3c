/* What a build leaves outside its side dir, where the other side's build can replace it: files, and
 * container images. Each has a hash of its content. A shared cache gets new files or equal ones, so
 * what two builds leave under one name with different content is their own product. */
#pragma once

#include "runner/process/exec_log.h"
#include "runner/workspace/workspace.h"

/* Fills `left` for a build that began at that many microseconds, by absolute path or image tag. The
 * files are those that its `uses` wrote, and any new ones at the paths that its command names. */
void outside_note(Facts *left, const SideDir *dir, const Process *build, const GPtrArray *uses,
                  gint64 began);

/* The names that both builds left, with different content. */
GStrv outside_replaced(const Facts *base, const Facts *head);
