/* Which database a command uses: the one given by --db, else by NOISEGATE_DB, else the project's
 * own under $XDG_DATA_HOME/noisegate/, where a clean checkout cannot wipe it. */
#pragma once

#include "store/store.h"

/* What a run in the current folder gives as its project; NULL outside a clone. */
char *database_project(void);

/* What this machine's class starts with. Its GPUs are known only once a run has used them. */
char *database_machine(void);

/* `option` is the argument of --db, or NULL. The project is that of the current folder. */
char *database_path(const char *option);

/* Refuses a URL, which would otherwise become a folder's name. */
bool database_check_path(const char *option, GError **error);

/* While the file is busy, it waits no longer than a deadline or a signal allows. */
Store *database_open(const char *option, StoreAccess access, GError **error);

/* store_commit, with what the current folder's clone knows of the order of commits. */
bool database_commit(Store *store, GError **error);

/* Opens, saves and closes. A run whose id is there already is left as it is. */
bool database_save(const char *option, const Result *result, GError **error);
