#include "util/timestamp.h"

#include "util/text.h"

/* As seconds this is in the year 5138, and as milliseconds in 1973. */
#define FIRST_IN_MILLISECONDS 1e11
#define LAST_IN_MILLISECONDS 1e14

static GDateTime *from_iso(const char *text)
{
    static GRegex *form;
    if (g_once_init_enter(&form))
        g_once_init_leave(&form, g_regex_new("^(\\d{4})[-/](\\d\\d)[-/](\\d\\d)"
                                             "(?:[T ](\\d\\d?:\\d\\d)(:\\d\\d(?:[.,]\\d+)?)?"
                                             " ?(?:UTC|(Z|[-+][\\d:]+))?)?$",
                                             G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL));
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    GDateTime *strict = g_date_time_new_from_iso8601(text, utc);
    g_auto(GStrv) parts = strict ? NULL : regex_groups(form, text);
    if (!parts)
        return strict;

    guint count = g_strv_length(parts);
    const char *minute = count > 4 ? parts[4] : "00:00";
    g_autofree char *whole =
        g_strconcat(parts[1], "-", parts[2], "-", parts[3], minute[1] == ':' ? "T0" : "T", minute,
                    count > 5 && *parts[5] ? parts[5] : ":00", count > 6 ? parts[6] : "", NULL);
    return g_date_time_new_from_iso8601(whole, utc);
}

bool timestamp_parse(const char *text, gint64 *seconds, GError **error)
{
    char *end;
    double number = g_ascii_strtod(text, &end);
    if (*text && !text[strspn(text, "0123456789.")] && !*end && number < LAST_IN_MILLISECONDS) {
        *seconds = (gint64)(number < FIRST_IN_MILLISECONDS ? number : number / 1000);
        return true;
    }
    g_autoptr(GDateTime) time = from_iso(text);
    if (!time)
        return fail(error,
                    "`%s` is not a time: expected ISO 8601 (2026-05-31T09:30:00Z) or Unix "
                    "seconds",
                    text);
    *seconds = g_date_time_to_unix(time);
    return true;
}

char *timestamp_format(gint64 seconds, TimestampForm form)
{
    char text[TIMESTAMP_ISO + 1] = "";
    struct tm parts;
    if (gmtime_r(&(time_t){seconds}, &parts))
        strftime(text, sizeof text, "%FT%TZ", &parts);
    if (form != TIMESTAMP_ISO)
        g_strdelimit(text, "T", ' ');
    return g_strndup(text, form);
}
