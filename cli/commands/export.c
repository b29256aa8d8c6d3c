#include "cli/command.h"
#include "engine/database.h"
#include "store/run_files.h"
#include "util/text.h"

bool command_export(Call *call, GError **error)
{
    const char *db = NULL, *out = NULL;
    const GOptionEntry options[] = {
        OPTION_TEXT("out", &out, "DIR", "Add the files to this folder"),
        OPTION_DB(&db),
        {0},
    };
    if (!command_parse(call, options, error))
        return false;
    if (!out)
        return fail(error, "say where the files go: %s", call->command->example);
    Tally tally = {0};
    g_autoptr(Store) store = database_open(db, STORE_READ, error);
    if (!store || !run_files_write(store, out, &tally, error))
        return false;
    return command_say(error,
                       "Exported %" G_GINT64_FORMAT " run%s (%" G_GINT64_FORMAT " already there)\n",
                       tally.added, plural(tally.added), tally.known);
}
