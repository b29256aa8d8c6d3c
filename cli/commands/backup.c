#include "cli/command.h"
#include "engine/database.h"
#include "util/log.h"

bool command_backup(Call *call, GError **error)
{
    const char *db = NULL;
    const GOptionEntry options[] = {OPTION_DB(&db), {0}};
    if (!command_parse(call, options, error))
        return false;
    if (g_strv_length(call->arguments) != 1)
        return fail(error, "name the one file to write the copy to");
    g_autofree char *source = database_path(db);
    g_autoptr(Store) store = database_open(db, STORE_BACKUP, error);
    if (!store || !store_backup(store, *call->arguments, error))
        return false;
    log_line("Copied %s to %s", source, *call->arguments);
    return true;
}
