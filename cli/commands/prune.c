#include "cli/filter.h"
#include "engine/database.h"
#include "util/text.h"
#include "util/timestamp.h"

static int run(GStrv *arguments, GError **error)
{
    g_autofree char *db = NULL;
    g_autofree char *age = NULL;
    gboolean dry_run = false;
    const GOptionEntry options[] = {
        OPTION_TEXT("older-than", &age, "WHEN",
                    "Runs from before this date, or this long ago: 90d"),
        OPTION_FLAG("dry-run", &dry_run, "Count the samples, and drop none"),
        OPTION_DB(&db),
        {0},
    };
    if (!command_parse(&command_prune, options, arguments, error))
        return EXIT_ERROR;
    gint64 time = 0, samples = 0;
    if (!(age ? moment_parse("--older-than", age, &time, error)
              : fail(error, "say which samples to drop, such as --older-than 90d")))
        return EXIT_ERROR;
    g_autoptr(Store) store = database_open(db, dry_run ? STORE_READ : STORE_UPDATE, error);
    if (!store || !store_prune(store, time, dry_run, &samples, error))
        return EXIT_ERROR;
    g_autofree char *moment = timestamp_format(time, TIMESTAMP_MINUTE);
    g_autofree char *text =
        g_strdup_printf("%s %" G_GINT64_FORMAT " raw sample%s of runs from before %s UTC\n",
                        dry_run ? "Would drop" : "Dropped", samples, plural(samples), moment);
    return stdout_print(text, error) ? 0 : EXIT_ERROR;
}

const Command command_prune = {"prune", NULL, "Drop old raw samples, and keep every summary",
                               "noisegate prune --older-than 90d", run};
