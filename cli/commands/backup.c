#include "cli/command.h"
#include "engine/database.h"
#include "util/log.h"

static int run(GStrv *arguments, GError **error)
{
    const char *db = NULL;
    const GOptionEntry options[] = {OPTION_DB(&db), {0}};
    if (!command_parse(&command_backup, options, arguments, error))
        return EXIT_ERROR;
    if (g_strv_length(*arguments) != 1) {
        fail(error, "name the one file to write the copy to");
        return EXIT_ERROR;
    }
    g_autofree char *source = database_path(db);
    g_autoptr(Store) store = database_open(source, STORE_BACKUP, error);
    if (!store || !store_backup(store, **arguments, error))
        return EXIT_ERROR;
    log_line("Copied %s to %s", source, **arguments);
    return 0;
}

const Command command_backup = {"backup", "FILE", "Copy the database, even while it is in use",
                                "noisegate backup \"backups/$(date +%F).db\"", run};
