#include "engine/backfill.h"

#include "cli/run_options.h"
#include "util/list.h"
#include "util/text.h"

/* "A..B", "A..", "A" or "A B". */
static GStrv parse_range(const Call *call, GError **error)
{
    GStrv arguments = call->arguments;
    guint count = g_strv_length(arguments);
    g_auto(GStrv) ends = count == 1 ? g_strsplit(*arguments, "..", 2) : g_strdupv(arguments);
    if (count > 2 || strv_empty(ends) || !*ends[0] || (ends[1] && *ends[1] == '.')) {
        fail(error, "give one range of commits: %s", call->command->example);
        return NULL;
    }
    return g_strdupv((char *[]){ends[0], ends[1] && *ends[1] ? ends[1] : "HEAD", NULL});
}

static bool report(const BackfillTally *tally, const char *json_path, GError **error)
{
    g_autofree char *text =
        g_strdup_printf("%u commit%s stored, %u already there, %u could not be measured\n",
                        tally->stored, plural(tally->stored), tally->present, tally->failed);
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "stored", tally->stored);
    cJSON_AddNumberToObject(json, "present", tally->present);
    cJSON_AddNumberToObject(json, "failed", tally->failed);
    return command_print(text, json, json_path, error) &&
           (tally->stored || tally->present || !tally->failed ||
            fail(error, "no commit could be measured"));
}

bool command_backfill(Call *call, GError **error)
{
    RunOptions options = {0};
    BackfillPlan plan = {.every = 1};
    const GOptionEntry entries[] = {
        OPTION("every", G_OPTION_ARG_INT, &plan.every, "Measure only every Nth commit", "N"),
        OPTION_FLAG("again", &plan.again, "Also measure the commits that are there already"),
        OPTION_TEXT("branch", &plan.branch, "NAME", "The branch whose history this is"),
        OPTION_FRESH(options),
        OPTION_YARDSTICK(options),
        RUN_OPTIONS(options),
        {0},
    };
    if (!run_options_parse(call, entries, &options, error))
        return false;
    g_auto(GStrv) ends = parse_range(call, error);
    if (!ends)
        return false;
    if (plan.every < 1)
        return fail(error, "--every: expected 1 or more, not %d", plan.every);

    plan.oldest = ends[0];
    plan.newest = ends[1];
    plan.request = options.request;
    plan.db = options.delivery.db;
    BackfillTally tally = {0};
    return backfill_run(plan, &tally, error) && report(&tally, options.delivery.json, error);
}
