#include "cli/gating.h"

#include "cli/database.h"
#include "config/values.h"
#include "report/text.h"
#include "store/result_file.h"
#include "util/list.h"
#include "util/log.h"

#include <unistd.h>

void gating_options_clear(GatingOptions *options)
{
    g_free(options->config);
    g_free(options->db);
    g_free(options->json);
    g_free(options->threshold);
    g_free(options->seed);
    g_free(options->note);
    g_strfreev(options->only);
}

bool gating_request(GatingOptions *options, Request *request, GError **error)
{
    guint64 seed = g_random_int();
    if (options->seed &&
        !g_ascii_string_to_unsigned(options->seed, 10, 0, G_MAXUINT32, &seed, NULL))
        return fail(error, "--seed: `%s` is not a whole number from 0 to %u", options->seed,
                    G_MAXUINT32);
    if (options->threshold &&
        !value_percentage(options->threshold, &options->threshold_value, error))
        return fail_within(error, "--threshold: ");
    request->config_path = options->config;
    request->only = options->only;
    request->threshold = options->threshold ? &options->threshold_value : NULL;
    request->seed = (guint32)seed;
    request->note = options->note;
    return true;
}

static void add_failure(Result *result, const char *action, const GError *error)
{
    comparison_report(result->comparisons->pdata[0], SEVERITY_ERROR, NULL, "%s: %s", action,
                      error->message);
    result_conclude(result);
}

static bool one_stream(void)
{
    struct stat out, err;
    return fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &err) == 0 &&
           out.st_dev == err.st_dev && out.st_ino == err.st_ino;
}

/* Whoever sends the report elsewhere still sees why the run broke. */
static bool print(const Result *result, const GatingOptions *options, GError **error)
{
    bool diverted = json_takes_stdout(options->json);
    g_autofree char *report = report_text(result, !diverted && stdout_wants_colour());
    g_autofree char *faults = report_faults(result);
    if (diverted || (*faults && !one_stream()))
        log_line("%s", g_strchomp(diverted ? report : faults));
    return diverted || command_print(report, error);
}

int gating_deliver(Result *result, const GatingOptions *options)
{
    g_autoptr(GError) storing = NULL;
    g_autoptr(GError) writing = NULL;
    g_autoptr(GError) printing = NULL;
    if ((result->kind != KIND_COMPARE || options->db) &&
        !database_save(options->db, result, &storing))
        add_failure(result, "the run was not stored", storing);
    log_clear();
    if (options->json && !result_file_write(result, options->json, &writing))
        add_failure(result, "the result file was not written", writing);
    if (!print(result, options, &printing))
        log_line("%s", printing->message);
    return result_exit_code(result);
}
