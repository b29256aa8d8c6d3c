/* Digests of all that a build is known to depend on before it runs. */
#pragma once

#include "engine/stages.h"

/* Of all but the side's files, for a side dir that is still empty. `packages` is from
 * shared_packages_state. */
char *build_setting_key(const Pipeline *pipeline, Side side, const char *packages);

/* Of that setting and the side's files. */
char *build_key(const Pipeline *pipeline, Side side, const char *setting, GError **error);

/* Of base as it was built, and the top-level `prepare`. */
char *build_prepare_key(const Pipeline *pipeline, GError **error);

/* Of that, and the rows that are to be run. */
char *build_rows_key(const Pipeline *pipeline, const char *prepare_key);
