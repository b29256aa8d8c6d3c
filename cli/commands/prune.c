#include "cli/filter.h"
#include "engine/database.h"
#include "util/text.h"
#include "util/timestamp.h"

static bool prune_samples(Store *store, gint64 time, bool dry_run, GError **error)
{
    gint64 samples = 0;
    if (!store_prune(store, time, dry_run, &samples, error))
        return false;
    g_autofree char *moment = timestamp_format(time, TIMESTAMP_MINUTE);
    return command_say(error, "%s %" G_GINT64_FORMAT " raw sample%s of runs from before %s UTC\n",
                       dry_run ? "Would drop" : "Dropped", samples, plural(samples), moment);
}

static bool prune_logs(Store *store, bool dry_run, GError **error)
{
    gint64 logs = 0;
    if (!store_scrub(store, dry_run, &logs, error))
        return false;
    return command_say(
        error, "%s the log text of %" G_GINT64_FORMAT " finding%s, and %s secrets in every run\n",
        dry_run ? "Would drop" : "Dropped", logs, plural(logs), dry_run ? "mask" : "masked");
}

bool command_prune(Call *call, GError **error)
{
    const char *db = NULL, *age = NULL;
    bool logs = false, dry_run = false;
    const GOptionEntry options[] = {
        OPTION_TEXT("older-than", &age, "WHEN",
                    "Drop samples from before this date, or this long ago: 90d"),
        OPTION_FLAG("logs", &logs, "Drop the log text of every run, and mask secrets in the rest"),
        OPTION_FLAG("dry-run", &dry_run, "Only count what would be dropped"),
        OPTION_DB(&db),
        {0},
    };
    gint64 time = 0;
    if (!command_parse(call, options, error) ||
        (age && !moment_parse("--older-than", age, &time, error)))
        return false;
    if (!age && !logs)
        return fail(error, "say what to drop: samples, as with --older-than 90d, or --logs");
    g_autoptr(Store) store = database_open(db, dry_run ? STORE_READ : STORE_UPDATE, error);
    return store && (!age || prune_samples(store, time, dry_run, error)) &&
           (!logs || prune_logs(store, dry_run, error));
}
