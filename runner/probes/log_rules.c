/* `require:` and `forbid:`. They see all that a service logged since it started, since that is when
 * it says which backend it chose and whether its weights loaded. Warm-ups are exempt: a first run
 * may well say "building engine". */
#include "runner/probes/logs.h"
#include "util/list.h"
#include "util/secrets.h"
#include "util/text.h"

#define LONGEST_QUOTE 200

typedef struct {
    GHashTable *watches; /* of the last execution */
} State;

static bool wanted(const BenchmarkRow *row)
{
    return !strv_empty(row->benchmark->require) || !strv_empty(row->benchmark->forbid);
}

static void forget_watches(void *data, const BenchmarkRow *row G_GNUC_UNUSED)
{
    g_clear_pointer(&((State *)data)->watches, g_hash_table_unref);
}

static bool watch_logs(void *data, Execution *execution, GError **error G_GNUC_UNUSED)
{
    State *state = data;
    forget_watches(state, execution->row);
    state->watches = logs_watch_phases(execution);
    g_hash_table_insert(state->watches, "", log_watch_new(execution->scratch, SERVICE_LOG));
    return true;
}

static GString *whole_log(const State *state, const Execution *execution, GError **error)
{
    g_autoptr(GString) log = logs_streams(execution);
    GHashTableIter each;
    g_hash_table_iter_init(&each, state->watches);
    for (void *watch; g_hash_table_iter_next(&each, NULL, &watch);) {
        if (!log_watch_read(watch, log, error))
            return NULL;
    }
    return g_steal_pointer(&log);
}

/* The line in which a match begins, fit to be shown. */
static char *quote_line(const char *log, const GMatchInfo *match)
{
    int start;
    g_match_info_fetch_pos(match, 0, &start, NULL);
    while (start > 0 && log[start - 1] != '\n')
        start--;
    g_autofree char *line = g_strndup(log + start, strcspn(log + start, "\n"));
    g_autofree char *masked = secrets_mask(line);
    return text_shorten(masked, LONGEST_QUOTE);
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
    g_autofree char *line = quote_line(log, match);
    return fail_with(error, ERROR_INVALID, "its log has `%s`, which `forbid:` rules out\n%s",
                     pattern, line);
}

static bool check_rules(void *data, Execution *execution, GError **error)
{
    if (execution->warm_up)
        return true;
    g_autoptr(GString) log = whole_log(data, execution, error);
    if (!log)
        return false;
    FOR_EACH_TEXT (pattern, execution->row->benchmark->forbid) {
        if (!check_rule(pattern, false, log->str, error))
            return false;
    }
    FOR_EACH_TEXT (pattern, execution->row->benchmark->require) {
        if (!check_rule(pattern, true, log->str, error))
            return false;
    }
    return true;
}

const Probe probe_log_rules = {
    .wanted = wanted,
    .state_size = sizeof(State),
    .start = watch_logs,
    .read = check_rules,
    .close = forget_watches,
};
