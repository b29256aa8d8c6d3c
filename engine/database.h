/* Which database a command uses: the one given by --db, else by NOISEGATE_DB, else the project's
 * own under $XDG_DATA_HOME/noisegate/, where a clean checkout cannot wipe it. */
#pragma once

#include "store/store.h"

/* `option` is the argument of --db, or NULL. The project is that of the current folder. */
char *database_path(const char *option);

Store *database_open(const char *option, StoreAccess access, GError **error);

/* Opens, saves and closes. */
bool database_save(const char *option, const Result *result, GError **error);
