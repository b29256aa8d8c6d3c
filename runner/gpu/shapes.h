/* What is known about launches besides their times. `code` is from modules_read, and may be NULL.
 */
#pragma once

#include "gate/model/reading.h"
#include "runner/gpu/trace.h"

/* "256", or "4x4x2". */
char *shape_dimensions(const guint32 size[3]);

/* Adds what may explain a change to `facts`. The count of what it returns is 0. */
Launches shape_describe(const Shape *shape, GHashTable *code, Facts *facts);

/* A hash of the code and the shape of some Work, from the `first` on and in any order. Unless it is
 * `counted`, launching one again changes nothing. It is 0 if some kernel's code is not known. */
guint64 shapes_digest(const GArray *work, guint first, bool counted, GHashTable *code);
