#include "cli/filter.h"

#include "config/values.h"
#include "gate/history/change_points.h"
#include "util/timestamp.h"

#define HOUR 3600
#define DAY (24 * HOUR)

void filter_options_clear(FilterOptions *options)
{
    char *texts[] = {options->db,    options->branch, options->machine,
                     options->since, options->until,  options->threshold};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
}

static bool age_parse(const char *text, gint64 *seconds)
{
    static const struct {
        const char *name;
        int seconds;
    } units[] = {{"hours", HOUR}, {"days", DAY}, {"weeks", 7 * DAY}, {"years", 365 * DAY}};
    char *unit;
    guint64 count = g_ascii_strtoull(text, &unit, 10);
    bool counted = unit > text && count <= G_MAXINT;
    unit += *unit == ' ';
    for (size_t i = 0; counted && *unit && i < G_N_ELEMENTS(units); i++) {
        if (g_str_has_prefix(units[i].name, unit)) {
            *seconds = g_get_real_time() / G_USEC_PER_SEC - (gint64)count * units[i].seconds;
            return true;
        }
    }
    return false;
}

bool moment_parse(const char *option, const char *text, gint64 *seconds, GError **error)
{
    /* A short number is more likely days, a year or 20260531 than a moment in 1970. */
    bool short_number = strlen(text) < sizeof "20260531" && !text[strspn(text, "0123456789.")];
    if (age_parse(text, seconds) || (!short_number && timestamp_parse(text, seconds, NULL)))
        return true;
    return fail(error,
                "%s: expected a date (2026-05-31), a time (2026-05-31T09:30Z) or an age "
                "(12h, 30d, 8w, 1y), not `%s`",
                option, text);
}

bool filter_parse(FilterOptions *options, GStrv globs, SeriesFilter *filter, GError **error)
{
    *filter = (SeriesFilter){globs, options->branch, options->machine};
    if (options->since && !moment_parse("--since", options->since, &filter->since, error))
        return false;
    if (options->until && !moment_parse("--until", options->until, &filter->until, error))
        return false;
    if (options->until && g_regex_match_simple("^\\d{4}([-/]\\d\\d){2}$", options->until, 0, 0))
        filter->until += DAY - 1; /* a date includes the whole day */
    options->threshold_value = DEFAULT_SMALLEST_CHANGE;
    return !options->threshold ||
           value_percentage(options->threshold, &options->threshold_value, error) ||
           fail_within(error, "--threshold: ");
}
