#include "cli/filter.h"

#include "config/values.h"
#include "engine/database.h"
#include "gate/history/change_points.h"
#include "runner/git/repository.h"
#include "util/timestamp.h"

#define HOUR 3600
#define DAY (24 * HOUR)

/* From this length on, hexadecimal text is more likely a commit than an age such as 365d. */
#define SHORTEST_COMMIT 7

/* How far back from a commit that was not measured to look for one that was. */
#define MOST_ANCESTORS 1000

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

static bool is_moment(const char *text, gint64 *seconds)
{
    /* A short number is more likely days, a year or 20260531 than a moment in 1970. */
    bool short_number = strlen(text) < sizeof "20260531" && !text[strspn(text, "0123456789.")];
    return age_parse(text, seconds) || (!short_number && timestamp_parse(text, seconds, NULL));
}

#define MOMENTS "a date (2026-05-31), a time (2026-05-31T09:30Z) or an age (12h, 30d, 8w, 1y)"

bool moment_parse(const char *option, const char *text, gint64 *seconds, GError **error)
{
    return is_moment(text, seconds) ||
           fail(error, "%s: expected " MOMENTS ", not `%s`", option, text);
}

/* One end of a window. A commit is a position, which also tells commits of one second apart. */
typedef struct {
    gint64 time;     /* where there is no position */
    gint64 position; /* of the commit or, if the database lacks it, of its nearest ancestor there */
    bool is_ancestor;
} Bound;

static bool place_commit(Store *store, Repository *clone, Revision *commit, Bound *bound,
                         GError **error)
{
    bound->time = commit->time;
    for (guint back = 0; back < MOST_ANCESTORS; back++) {
        if (!store_position(store, commit->commit, &bound->position, error))
            return false;
        if (bound->position)
            *bound = (Bound){0, bound->position, back > 0};
        g_autofree char *parent = g_strdup(*commit->parents);
        if (bound->position || !parent || !repository_resolve(clone, parent, commit, NULL))
            break; /* at the root, or where a shallow clone ends, the time has to do */
    }
    return true;
}

static bool bound_parse(Store *store, const char *text, Bound *bound, GError **error)
{
    bool like_commit = strlen(text) >= SHORTEST_COMMIT && commit_id_check(text, NULL);
    if (like_commit && !store_position(store, text, &bound->position, error))
        return false;
    if (bound->position || (!like_commit && is_moment(text, &bound->time)))
        return true;
    g_autoptr(GError) unresolved = NULL;
    g_autoptr(Revision) commit = record_new(&revision_type);
    g_autoptr(Repository) clone = repository_open(".", &unresolved);
    if (clone && repository_resolve(clone, text, commit, &unresolved))
        return place_commit(store, clone, commit, bound, error);
    return is_moment(text, &bound->time) ||
           fail(error, "expected " MOMENTS ", or a tag or commit: %s", unresolved->message);
}

bool commit_parse(Store *store, const char *text, gint64 *position, GError **error)
{
    Bound bound = {0};
    bound_parse(store, text, &bound, NULL);
    *position = bound.is_ancestor ? 0 : bound.position;
    if (!*position && commit_id_check(text, NULL) && !store_position(store, text, position, error))
        return false;
    return *position || fail(error, "`%s` names no one commit of the history", text);
}

static bool window_parse(Store *store, const FilterOptions *options, Window *window, GError **error)
{
    Bound since = {0}, until = {0};
    if (options->since && !bound_parse(store, options->since, &since, error))
        return fail_within(error, "--since: ");
    if (options->until && !bound_parse(store, options->until, &until, error))
        return fail_within(error, "--until: ");
    if (options->until && g_regex_match_simple("^\\d{4}([-/]\\d\\d){2}$", options->until, 0, 0))
        until.time += DAY - 1; /* a date includes the whole day */
    *window = (Window){since.time, until.time, since.position + since.is_ancestor, until.position,
                       .after = since.position};
    return true;
}

Store *filter_open(FilterOptions *options, GStrv globs, SeriesFilter *filter, GError **error)
{
    *filter = (SeriesFilter){globs, options->branch, options->machine, options->project};
    options->threshold_value = DEFAULT_SMALLEST_CHANGE;
    if (options->threshold &&
        !value_percentage(options->threshold, &options->threshold_value, error)) {
        fail_within(error, "--threshold: ");
        return NULL;
    }
    g_autoptr(Store) store = database_open(options->db, STORE_READ, error);
    return store && window_parse(store, options, &filter->window, error) ? g_steal_pointer(&store)
                                                                         : NULL;
}
