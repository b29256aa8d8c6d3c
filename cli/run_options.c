#include "cli/run_options.h"

#include "config/values.h"

void run_options_clear(RunOptions *options)
{
    g_free(options->config);
    g_free(options->delivery.db);
    g_free(options->delivery.json);
    g_free(options->threshold);
    g_free(options->precision);
    g_free(options->seed);
    g_free(options->note);
    g_strfreev(options->only);
}

bool run_options_apply(RunOptions *options, Request *request, GError **error)
{
    guint64 seed = g_random_int();
    if (options->seed &&
        !g_ascii_string_to_unsigned(options->seed, 10, 0, G_MAXUINT32, &seed, NULL))
        return fail(error, "--seed: `%s` is not a whole number from 0 to %u", options->seed,
                    G_MAXUINT32);
    if (options->threshold &&
        !value_percentage(options->threshold, &options->threshold_value, error))
        return fail_within(error, "--threshold: ");
    if (options->precision && !value_percentage(options->precision, &request->precision, error))
        return fail_within(error, "--precision: ");
    request->config_path = options->config;
    request->only = options->only;
    request->threshold = options->threshold ? &options->threshold_value : NULL;
    request->seed = (guint32)seed;
    request->note = options->note;
    return true;
}
