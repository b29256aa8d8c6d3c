#include "cli/filter.h"
#include "engine/database.h"
#include "util/list.h"
#include "util/text.h"

static bool forget(Store *store, const SeriesFilter *filter, const char *commit, bool dry_run,
                   GError **error)
{
    gint64 position = 0;
    Forgotten forgotten;
    if (commit && !commit_parse(store, commit, &position, error))
        return fail_within(error, "--commit: ");
    if (!store_forget(store, filter, position, dry_run, &forgotten, error))
        return false;
    if (forgotten.values == 0)
        return fail(error, "no series matches%s; `noisegate history` lists them",
                    commit ? " and has a value at that commit" : "");
    return command_say(error, "%s %" G_GINT64_FORMAT " value%s of %" G_GINT64_FORMAT " series\n",
                       dry_run ? "Would forget" : "Forgot", forgotten.values,
                       plural(forgotten.values), forgotten.series);
}

bool command_forget(Call *call, GError **error)
{
    const char *db = NULL, *commit = NULL;
    SeriesFilter filter = {0};
    bool dry_run = false;
    const GOptionEntry options[] = {
        OPTION_TEXT("commit", &commit, "REV", "Only this commit's values"),
        OPTION_PROJECT(&filter.project),
        OPTION_MACHINE(&filter.machine),
        OPTION_FLAG("dry-run", &dry_run, "Only count what would be dropped"),
        OPTION_DB(&db),
        {0},
    };
    if (!command_parse(call, options, error))
        return false;
    if (strv_empty(call->arguments))
        return fail(error, "name the metrics to forget; '*' names all");
    filter.globs = call->arguments;
    g_autoptr(Store) store = database_open(db, dry_run ? STORE_READ : STORE_UPDATE, error);
    return store && forget(store, &filter, commit, dry_run, error);
}
