/* What runs and imports add to the history. */
#include "store/history_write.h"

#include "store/batch.h"
#include "store/projects.h"
#include "util/list.h"
#include "util/secrets.h"

#include <math.h>

/* An import names the same series and commits over and over, so their keys are cached. */
#define MOST_REMEMBERED 200000
#define LONGEST_REMEMBERED 1024

static gint64 recall(Store *store, const char *name)
{
    return (gint64)GPOINTER_TO_SIZE(g_hash_table_lookup(store->keys, name));
}

static gint64 remember(Store *store, const char *name, gint64 key)
{
    if (g_hash_table_size(store->keys) >= MOST_REMEMBERED)
        g_hash_table_remove_all(store->keys);
    if (strlen(name) <= LONGEST_REMEMBERED)
        g_hash_table_insert(store->keys, g_strdup(name), GSIZE_TO_POINTER(key));
    return key;
}

/* When a series first reaches the default branch, it takes over what was stored under its former
 * name. */
static void inherit(Store *store, gint64 series, gint64 visit, const char *former_id)
{
    g_autofree char *name = secrets_mask_name(former_id);
    gint64 former = sql_value(store,
                              "SELECT other.key FROM series own"
                              " JOIN series other USING (origin, machine, timer, gate, unit)"
                              " WHERE own.key = ? AND other.name = ?",
                              INTEGER(series), TEXT(name));
    if (former && sql_value(store,
                            "SELECT mainline AND NOT EXISTS (SELECT 1 FROM reading CROSS JOIN visit"
                            "  ON visit.key = visit WHERE series = ? AND mainline)"
                            " FROM visit WHERE key = ?",
                            INTEGER(series), INTEGER(visit)))
        sql_run(store, "UPDATE OR IGNORE reading SET series = ? WHERE series = ?", INTEGER(series),
                INTEGER(former));
}

static gint64 series_key(Store *store, gint64 origin, gint64 visit, const Observation *of)
{
    const char *timer = of->timer ? of->timer : "", *gate = of->gate ? of->gate : "";
    const char *better = better_names[of->better];
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_snprintf(number, sizeof number, "%" G_GINT64_FORMAT, origin);
    g_autofree char *name =
        g_strjoin("\037", number, better, of->id, of->machine, timer, gate, of->unit, NULL);
    gint64 key = recall(store, name);
    if (key)
        return key;
    g_autofree char *id = secrets_mask_name(of->id);
    key = sql_value(store,
                    "INSERT INTO series (origin, name, metric, machine, timer, gate, unit, better)"
                    " VALUES (?1, ?2, ?2, ?3, ?4, ?5, ?6, nullif(?7, 'unknown'))"
                    " ON CONFLICT DO UPDATE SET better = coalesce(excluded.better, better)"
                    " RETURNING key",
                    INTEGER(origin), TEXT(id), TEXT(of->machine), TEXT(timer), TEXT(gate),
                    TEXT(of->unit), TEXT(better));
    if (of->former_id)
        inherit(store, key, visit, of->former_id);
    return remember(store, name, key);
}

/* A time from git wins. Other tools give the time of measuring, so of theirs the earliest wins. */
gint64 store_add_commit(Store *store, const Revision *revision, bool from_git)
{
    gint64 key = sql_value(
        store,
        "INSERT INTO revision (id, time, subject, from_git) VALUES (lower(?1), ?2, ?3, ?4)"
        " ON CONFLICT DO UPDATE SET from_git = from_git OR ?4,"
        "  time = CASE WHEN ?4 THEN ?2 WHEN from_git THEN time ELSE min(time, ?2) END,"
        "  subject = iif(?4, coalesce(?3, subject), coalesce(subject, ?3)) RETURNING key",
        TEXT(revision->commit), INTEGER(revision->time), TEXT(revision->subject),
        INTEGER(from_git));
    gint64 number = 0;
    FOR_EACH_TEXT (parent, revision->parents)
        sql_run(store, "INSERT OR IGNORE INTO parent VALUES (?, ?, lower(?))", INTEGER(key),
                INTEGER(++number), TEXT(parent));
    return key;
}

static gint64 imported_origin_key(Store *store, const Observation *of)
{
    g_autofree char *name = g_strconcat("origin ", of->project, NULL);
    gint64 key = recall(store, name);
    if (key)
        return key;
    g_autofree char *project = secrets_mask_name(of->project ? of->project : "");
    g_autofree char *url = of->project_url ? secrets_mask_name(of->project_url) : NULL;
    return remember(store, name, projects_add_origin(store, &(Origin){project, url}));
}

static gint64 imported_visit_key(Store *store, gint64 origin, const Observation *of)
{
    const Revision *revision = of->revision;
    g_autofree char *name =
        g_strdup_printf("%s %" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %s", revision->commit,
                        revision->time, origin, of->branch ? of->branch : "");
    gint64 key = recall(store, name);
    if (key)
        return key;
    gint64 commit = store_add_commit(store, revision, !strv_empty(revision->parents));
    store->correcting |=
        sql_value(store,
                  "SELECT 1 FROM visit INDEXED BY visit_by_revision"
                  " WHERE revision = ? AND role = ? AND key <= ?",
                  INTEGER(commit), INTEGER(VISIT_IMPORTED), INTEGER(store->last_old_visit));
    key = sql_value(store,
                    "SELECT key FROM visit INDEXED BY visit_by_revision"
                    " WHERE revision = ? AND branch IS ? AND role = ? AND origin = ?",
                    INTEGER(commit), TEXT(of->branch), INTEGER(VISIT_IMPORTED), INTEGER(origin));
    if (!key)
        key = sql_value(store,
                        "INSERT INTO visit (revision, branch, mainline, role, origin)"
                        " VALUES (?, ?, ?, ?, ?) RETURNING key",
                        INTEGER(commit), TEXT(of->branch),
                        INTEGER(projects_is_default_branch(store, origin, of->branch)),
                        INTEGER(VISIT_IMPORTED), INTEGER(origin));
    return remember(store, name, key);
}

static bool add_value(Store *store, gint64 series, gint64 visit, double value)
{
    return sql_run(store, "INSERT OR IGNORE INTO reading (series, visit, value) VALUES (?, ?, ?)",
                   INTEGER(series), INTEGER(visit), REAL(value));
}

bool store_add_observation(Store *store, const Observation *observation, bool *added,
                           GError **error)
{
    gint64 origin = imported_origin_key(store, observation);
    gint64 visit = imported_visit_key(store, origin, observation);
    gint64 series = series_key(store, origin, visit, observation);
    *added = add_value(store, series, visit, observation->value);
    if (store->correcting)
        sql_run(store, "INSERT OR IGNORE INTO correction VALUES (?, ?, ?)", INTEGER(series),
                INTEGER(visit), REAL(observation->value));
    return sql_check(store, error);
}

/* The default branch has a visit for each way of naming it, and a renamed metric a series for each
 * name. All of those feed one point. */
gint64 store_drop_replaced(Store *store)
{
    return sql_run(
        store,
        "DELETE FROM reading WHERE (series, visit) IN (SELECT same.key, old.key"
        "  FROM correction CROSS JOIN visit new ON new.key = correction.visit"
        "  CROSS JOIN visit old INDEXED BY visit_by_revision ON old.revision = new.revision"
        "  CROSS JOIN series own ON own.key = correction.series"
        "  CROSS JOIN series same USING (metric, origin, machine, timer, gate, unit)"
        "  WHERE old.role = ?1 AND old.key <= ?2"
        "   AND (old.branch IS new.branch OR (old.mainline AND new.mainline)))"
        " AND NOT EXISTS (SELECT 1 FROM correction c"
        "  WHERE (c.series, c.visit, c.value) = (reading.series, reading.visit, reading.value))",
        INTEGER(VISIT_IMPORTED), INTEGER(store->last_old_visit));
}

const char *measured_branch(const Result *result, const Comparison *comparison)
{
    const char *own = comparison->sides[SIDE_HEAD].branch;
    return own ? own : result->origin.branch;
}

static bool is_mainline(const Result *result, const Comparison *comparison)
{
    const char *branch = measured_branch(result, comparison),
               *usual = result->origin.default_branch;
    return !usual || g_strcmp0(branch, usual) == 0;
}

bool is_of_a_branch(const Result *result, const Comparison *comparison)
{
    const char *event = result->origin.event ? result->origin.event : "";
    return result->kind == KIND_RUN && !result->origin.pull_request &&
           !g_str_has_prefix(event, "pull_request") && !g_str_equal(event, "merge_group") &&
           !comparison->sides[SIDE_BASE].dirty && !comparison->sides[SIDE_HEAD].dirty;
}

static bool belongs_in_history(const Result *result, const Comparison *comparison)
{
    if (!is_of_a_branch(result, comparison))
        return false;
    /* An empty shard is skipped too, but does not show that the code is the same. */
    if (comparison->skipped)
        return comparison->artifacts.status == ARTIFACTS_IDENTICAL;
    /* A run that is both invalid and an error has the verdict `error`, so the findings are read. */
    FOR_EACH (const Finding, finding, comparison->findings) {
        if (finding->severity == SEVERITY_INVALID)
            return false;
    }
    return comparison_verdict(comparison) != RUN_INVALID;
}

/* A comparison that is being added, and the keys of its rows. */
typedef struct {
    const Result *result;
    const Comparison *comparison;
    gint64 key, origin;
} Addition;

static gint64 add_visit(Store *store, const Addition *of, gint64 revision, VisitRole role)
{
    const Hardware *hardware = &of->comparison->hardware;
    const Gpu *gpu = list_at(hardware->gpus, 0);
    return sql_value(store,
                     "INSERT INTO visit VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING key",
                     INTEGER(revision), TEXT(measured_branch(of->result, of->comparison)),
                     INTEGER(is_mainline(of->result, of->comparison)), INTEGER(role),
                     INTEGER(of->key), TEXT(gpu ? gpu->driver : NULL), TEXT(hardware->kernel),
                     TEXT(hardware->compiler), INTEGER(of->origin));
}

static void add_readings(Store *store, const Addition *of, const gint64 visits[SIDE_COUNT])
{
    g_autofree char *machine = hardware_class(&of->comparison->hardware);
    FOR_EACH (const Metric, metric, of->comparison->metrics) {
        /* A build's time depends on which side's cache was cold, which would add up to a drift. */
        if (metric_is_one_timing(metric))
            continue;
        Observation identity = {.id = metric->id,
                                .unit = metric->unit,
                                .machine = machine,
                                .timer = metric->timer,
                                .gate = of->result->gate,
                                .better = metric->better,
                                .former_id = metric->former_id};
        gint64 series = series_key(store, of->origin, visits[SIDE_HEAD], &identity);
        if (isfinite(metric->value[SIDE_BASE]))
            add_value(store, series, visits[SIDE_BASE], metric->value[SIDE_BASE]);
        if (isfinite(metric->value[SIDE_HEAD]))
            sql_run(store, "INSERT INTO reading VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    INTEGER(series), INTEGER(visits[SIDE_HEAD]), REAL(metric->value[SIDE_HEAD]),
                    REAL(metric->value[SIDE_BASE]), REAL(metric->change), REAL(metric->low),
                    REAL(metric->high), INTEGER(metric_moved(metric)),
                    INTEGER(metric->verdict == VERDICT_ACCEPTED), REAL(metric->unbiased));
    }
}

/* Joins two sets of commits whose code is the same, in whatever order the runs arrive. */
static void mark_same_code(Store *store, gint64 base, gint64 head)
{
    const char *const set_of = "SELECT coalesce(same_as, key) FROM revision WHERE key = ?";
    gint64 kept = sql_value(store, set_of, INTEGER(base));
    gint64 joined = sql_value(store, set_of, INTEGER(head));
    sql_run(store, "UPDATE revision SET same_as = ? WHERE coalesce(same_as, key) = ?",
            INTEGER(kept), INTEGER(joined));
}

static void add_aliases(Store *store, const Result *result, gint64 origin)
{
    FOR_EACH (const Fact, alias, result->aliases)
        sql_run(store,
                "INSERT INTO alias VALUES (?, ?, ?, ?)"
                " ON CONFLICT DO UPDATE SET time = max(time, excluded.time)",
                INTEGER(origin), TEXT(alias->name), TEXT(alias->value), INTEGER(result->time));
}

void store_add_to_history(Store *store, const Result *result, const Comparison *comparison,
                          gint64 key)
{
    const Revision *sides = comparison->sides;
    if (!sides[SIDE_BASE].commit || !sides[SIDE_HEAD].commit)
        return;
    Addition addition = {result, comparison, key, projects_add_origin(store, &result->origin)};
    gint64 base = store_add_commit(store, &sides[SIDE_BASE], sides[SIDE_BASE].time != 0);
    gint64 head = store_add_commit(store, &sides[SIDE_HEAD], sides[SIDE_HEAD].time != 0);
    if (!belongs_in_history(result, comparison))
        return;
    if (is_mainline(result, comparison))
        add_aliases(store, result, addition.origin);
    if (comparison->skipped)
        mark_same_code(store, base, head);
    gint64 visits[SIDE_COUNT];
    visits[SIDE_BASE] = add_visit(store, &addition, base, VISIT_BASE);
    visits[SIDE_HEAD] = add_visit(store, &addition, head, VISIT_HEAD);
    add_readings(store, &addition, visits);
}
