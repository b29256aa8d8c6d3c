/* `require:` and `forbid:`. They see all that a service logged since it started, since that is when
 * it says which backend it chose and whether its weights loaded. Warm-ups are exempt: a first run
 * may well say "building engine". */
#include "runner/probes/logs.h"
#include "util/list.h"
#include "util/quote.h"

static bool wanted(const BenchmarkRow *row)
{
    return !strv_empty(row->benchmark->require) || !strv_empty(row->benchmark->forbid);
}

static bool watch_logs(void *state G_GNUC_UNUSED, Execution *execution,
                       GError **error G_GNUC_UNUSED)
{
    if (execution->warm_up)
        return true;
    GHashTable *watches = logs_watch_phases(execution);
    g_hash_table_insert(watches, "", log_watch_new(execution->scratch, SERVICE_LOG));
    g_datalist_set_data_full(&execution->kept, "log_rules", watches,
                             (GDestroyNotify)g_hash_table_unref);
    return true;
}

static GString *whole_log(Execution *execution, GError **error)
{
    g_autoptr(GString) log = logs_streams(execution);
    FOR_EACH_ENTRY (glob, watch, g_datalist_get_data(&execution->kept, "log_rules")) {
        if (!log_watch_read(watch, log, error))
            return NULL;
    }
    return g_steal_pointer(&log);
}

static bool check_rule(const char *pattern, bool required, const char *log, GError **error)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, CONFIG_PATTERN_FLAGS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GError) cause = NULL;
    bool found = g_regex_match_full(regex, log, -1, 0, 0, &match, &cause);
    if (cause)
        return fail(error, "%s", cause->message);
    if (found == required)
        return true;
    if (required)
        return fail_with(error, ERROR_INVALID, "its log lacks `%s`, which `require:` asks for",
                         pattern);
    int start;
    g_match_info_fetch_pos(match, 0, &start, NULL);
    g_autofree char *line = quote_line(log, start);
    return fail_with(error, ERROR_INVALID, "its log has `%s`, which `forbid:` rules out\n%s",
                     pattern, line);
}

static bool check_rules(void *state G_GNUC_UNUSED, Execution *execution, GError **error)
{
    if (execution->warm_up)
        return true;
    g_autoptr(GString) log = whole_log(execution, error);
    if (!log)
        return false;
    FOR_EACH_TEXT (pattern, execution->row->benchmark->forbid) {
        if (!check_rule(pattern, false, log->str, error))
            return false;
    }
    /* One run of a client is only a part of its server's log. */
    FOR_EACH_TEXT (pattern, execution->server ? NULL : execution->row->benchmark->require) {
        if (!check_rule(pattern, true, log->str, error))
            return false;
    }
    return true;
}

const Probe probe_log_rules = {
    .wanted = wanted, .span = SPAN_BOTH, .start = watch_logs, .read = check_rules};
