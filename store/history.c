/* Series out of the database.
 *
 * A commit may have many readings of a series, and one of them is chosen as its point:
 *
 *   1. A reading as head is preferred to an import, and an import to a reading as base.
 *   2. Then the one whose base is nearest, so that a comparison with an old release does not hide
 *      what the commit itself changed.
 *   3. Then the one from the newest run.
 *   4. Imported values still tie, and the point is their median. */
#include "store/history.h"

#include "store/history_write.h"
#include "store/occasions.h"
#include "store/projects.h"
#include "util/list.h"

#include <math.h>

static const char *const machine_parts[] = {"driver", "kernel", "compiler"};

/* What all the series read at one visit have in common. */
typedef struct {
    gint64 role, run_time, comparison;
    gint64 base_position; /* 0 unless the base is an earlier commit */
    const char *parts[G_N_ELEMENTS(machine_parts)];
    Point point; /* at position 0 if it is not on the branch that was asked for */
} Visit;

typedef struct {
    const Visit *visit;
    double value, base, change, low, high;
    bool decided, accepted;
    double unbiased;
} Candidate;

typedef struct {
    Store *store;
    const SeriesFilter *filter;
    SeriesVisitor *visit;
    void *data;
    bool several_projects;
    Branches branches;
    GHashTable *visits; /* by key */
    GHashTable *occasions;
    gint64 version; /* of the database when those two were read: a write may reorder commits */
} Walk;

static const char *interned(sqlite3_stmt *row, int column)
{
    return g_intern_string(sql_text(row, column));
}

static void choose_branches(Walk *walk)
{
    const Branches *branches = &walk->branches;
    const char *branch = branches->name;
    FOR_EACH_ROW (row, walk->store,
                  "SELECT key, EXISTS (SELECT 1 FROM origin o JOIN visit ON origin = o.key"
                  " WHERE o.project = mine.project AND mainline = 1) FROM origin mine") {
        gint64 origin = sqlite3_column_int64(row, 0);
        if (projects_is_default_branch(walk->store, origin, branch))
            g_string_append_printf(branches->on_mainline, ",%" G_GINT64_FORMAT, origin);
        if (!branch && !sqlite3_column_int(row, 1))
            g_string_append_printf(branches->on_any_branch, ",%" G_GINT64_FORMAT, origin);
    }
    g_string_append_c(branches->on_mainline, ']');
    g_string_append_c(branches->on_any_branch, ']');
}

/* Fills in the visits whose `keys` are in this JSON list. Those on another branch stay blank. */
static void load_visits(Walk *walk, const char *keys)
{
    FOR_EACH_ROW (
        row, walk->store,
        "SELECT visit.key, role, run.time, comparison,"
        " (SELECT position FROM revision WHERE id = base_commit AND position < r.position),"
        " driver, kernel, compiler, r.id, subject, r.time, position, coalesce(same_as, r.key),"
        " (SELECT id FROM parent WHERE child = r.key ORDER BY number), run.id,"
        " iif(role, NULL, (SELECT own.id FROM visit v JOIN comparison s ON s.key = v.comparison"
        "  JOIN run own ON own.key = s.run WHERE v.revision = r.key AND v.role"
        "  AND s.verdict = 'identical' AND own.gate IS run.gate ORDER BY own.time DESC)),"
        " base_commit"
        " FROM json_each(?1) CROSS JOIN visit ON visit.key = value"
        " JOIN revision r ON r.key = revision"
        " LEFT JOIN comparison c ON c.key = comparison LEFT JOIN run ON run.key = c.run"
        " WHERE " ON_BRANCHES,
        TEXT(keys), BRANCHES(&walk->branches)) {
        Visit *visit =
            g_hash_table_lookup(walk->visits, GSIZE_TO_POINTER(sqlite3_column_int64(row, 0)));
        *visit = (Visit){
            .role = sqlite3_column_int64(row, 1),
            .run_time = sqlite3_column_int64(row, 2),
            .comparison = sqlite3_column_int64(row, 3),
            .base_position = sqlite3_column_int64(row, 4),
            .parts = {interned(row, 5), interned(row, 6), interned(row, 7)},
            .point = {.commit = interned(row, 8),
                      .subject = interned(row, 9),
                      .time = sqlite3_column_int64(row, 10),
                      .position = sqlite3_column_int64(row, 11),
                      .code = sqlite3_column_int64(row, 12),
                      .parent = interned(row, 13),
                      .run = interned(row, 14),
                      .own_run = interned(row, 15),
                      .as_head = sqlite3_column_int64(row, 1) == VISIT_HEAD,
                      .base_commit = interned(row, 16)},
        };
    }
}

/* A visit that is new to the walk is left blank, and its key added to `missing`. */
static const Visit *find_visit(Walk *walk, sqlite3_stmt *row, GString *missing)
{
    void *key = GSIZE_TO_POINTER(sqlite3_column_int64(row, 0));
    Visit *visit = g_hash_table_lookup(walk->visits, key);
    if (!visit) {
        visit = g_new0(Visit, 1);
        g_hash_table_insert(walk->visits, key, visit);
        g_string_append(g_string_append_c(missing, ','), sql_text(row, 0));
    }
    return visit;
}

/* In commit order, and then by the preferences at the top of this file. */
static int by_preference(const Visit *a, const Visit *b)
{
    const int tests[] = {ORDER(a->point.position, b->point.position), ORDER(b->role, a->role),
                         ORDER(b->base_position, a->base_position), ORDER(b->run_time, a->run_time),
                         ORDER(b->comparison, a->comparison)};
    for (size_t i = 0; i < G_N_ELEMENTS(tests); i++) {
        if (tests[i])
            return tests[i];
    }
    return 0;
}

static int by_preference_and_value(const void *first, const void *second)
{
    const Candidate *a = first, *b = second;
    int order = by_preference(a->visit, b->visit);
    return order ? order : ORDER(a->value, b->value);
}

/* `keys` is a JSON list: a series that was renamed has several. */
static GArray *read_candidates(Walk *walk, const char *keys)
{
    Store *store = walk->store;
    GArray *candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    g_autoptr(GString) missing = g_string_new("[null");
    gint64 version = sql_value(store, "PRAGMA data_version");
    if (version != walk->version) {
        g_hash_table_remove_all(walk->visits);
        g_hash_table_remove_all(walk->occasions);
    }
    walk->version = version;
    FOR_EACH_ROW (row, store,
                  "SELECT visit, value, base, change, low, high, decided, accepted,"
                  " coalesce(unbiased, change) FROM reading"
                  " WHERE series IN (SELECT value FROM json_each(?))",
                  TEXT(keys)) {
        Candidate candidate = {find_visit(walk, row, missing),
                               sql_real(row, 1),
                               sql_real(row, 2),
                               sql_real(row, 3),
                               sql_real(row, 4),
                               sql_real(row, 5),
                               sqlite3_column_int(row, 6),
                               sqlite3_column_int(row, 7),
                               sql_real(row, 8)};
        g_array_append_val(candidates, candidate);
    }
    load_visits(walk, g_string_append_c(missing, ']')->str);
    g_array_sort(candidates, by_preference_and_value);
    return candidates;
}

/* The point of the commit whose candidates start at `best`. */
static Point choose_point(const Candidate *best, const Candidate *end)
{
    size_t tied = 1;
    while (best + tied < end && by_preference(best->visit, best[tied].visit) == 0)
        tied++;
    Point point = best->visit->point;
    point.value = best[(tied - 1) / 2].value / 2 + best[tied / 2].value / 2;
    point.base = best->base;
    point.change = best->change;
    point.unbiased = best->unbiased;
    point.low = best->low;
    point.high = best->high;
    point.decided = best->decided;
    point.accepted = best->accepted;
    if (isnan(point.base))
        point.base_commit = NULL;
    return point;
}

static void add_points(Series *series, const GArray *candidates)
{
    const Candidate *first = (const Candidate *)candidates->data;
    const char *known[G_N_ELEMENTS(machine_parts)] = {0};
    for (guint i = 0; i < candidates->len; i++) {
        const Visit *visit = first[i].visit;
        gint64 position = visit->point.position;
        if (!position || (i > 0 && first[i - 1].visit->point.position == position))
            continue;
        for (size_t part = 0; part < G_N_ELEMENTS(machine_parts); part++) {
            MachineEvent event = {series->points->len, machine_parts[part], known[part],
                                  visit->parts[part]};
            if (event.from && event.to && event.from != event.to)
                g_array_append_val(series->events, event);
            known[part] = event.to ? event.to : event.from;
        }
        Point point = choose_point(first + i, first + candidates->len);
        g_array_append_val(series->points, point);
    }
}

/* A row of the list of series, which is read ahead so that no statement holds a lock. */
typedef struct {
    Series series;
    char *keys;
} Entry;

static void entry_free(void *data)
{
    Entry *entry = data;
    series_clear(&entry->series);
    g_free(entry->keys);
    g_free(entry);
}

static GPtrArray *list_entries(const Walk *walk, const char *id)
{
    GPtrArray *entries = g_ptr_array_new_with_free_func(entry_free);
    FOR_EACH_ROW (row, walk->store,
                  "SELECT unit, machine, timer, gate, project, json_group_array(series.key),"
                  " max(better), group_concat(series.name, char(10))"
                  " FROM series CROSS JOIN origin ON origin.key = origin"
                  " WHERE metric = ? AND contains(machine, ?) AND is_project(project, ?)"
                  " GROUP BY machine, timer, gate, unit, project"
                  " ORDER BY machine, timer, gate, unit, min(series.key)",
                  TEXT(id), TEXT(walk->filter->machine), TEXT(walk->filter->project)) {
        Entry *entry = g_new0(Entry, 1);
        entry->series = (Series){.id = g_strdup(id),
                                 .names = g_strsplit(sql_text(row, 7), "\n", -1),
                                 .unit = g_strdup(sql_text(row, 0)),
                                 .machine = g_strdup(sql_text(row, 1)),
                                 .timer = g_strdup(sql_text(row, 2)),
                                 .gate = g_strdup(sql_text(row, 3)),
                                 .project = g_strdup(sql_text(row, 4)),
                                 .among_projects = walk->several_projects,
                                 .better = sql_better(row, 6)};
        entry->keys = g_strdup(sql_text(row, 5));
        g_ptr_array_add(entries, entry);
    }
    return entries;
}

static bool visit_entry(Walk *walk, const Entry *entry, GError **error)
{
    const Window *window = &walk->filter->window;
    sql_run(walk->store, "BEGIN");
    g_autoptr(GArray) candidates = read_candidates(walk, entry->keys);
    g_autoptr(GArray) points = g_array_sized_new(FALSE, FALSE, sizeof(Point), candidates->len);
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(MachineEvent));
    Series series = entry->series;
    series.points = points;
    series.events = events;
    add_points(&series, candidates);
    series_chain(&series);
    series_clip(&series, window);
    series.retired =
        !walk->filter->points_only &&
        occasions_show_retired(walk->store, walk->occasions, &walk->branches, window, &series);
    sql_run(walk->store, "COMMIT");
    return sql_check(walk->store, error) &&
           (points->len == 0 || walk->visit(&series, walk->data, error));
}

/* Whatever a glob matches in an id is a part of it, so SQL can rule out most ids by itself. */
static void add_matches(Store *store, GPtrArray *ids, const char *glob)
{
    if (sql_value(store, "SELECT 1 FROM series WHERE metric = ?", TEXT(glob))) {
        g_ptr_array_add(ids, g_strdup(glob));
        return;
    }
    FOR_EACH_ROW (row, store,
                  "SELECT DISTINCT metric FROM series"
                  " WHERE metric GLOB '*' || replace(?, '[', '[[]') || '*'",
                  TEXT(glob)) {
        if (metric_id_matches_one(sql_text(row, 0), glob))
            g_ptr_array_add(ids, g_strdup(sql_text(row, 0)));
    }
}

GPtrArray *store_metric_ids(Store *store, char *const *globs)
{
    GPtrArray *ids = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH_TEXT (glob, globs)
        add_matches(store, ids, glob);
    if (strv_empty(globs))
        add_matches(store, ids, "*");
    g_ptr_array_sort(ids, list_by_text);
    for (guint i = ids->len; i-- > 1;) {
        if (g_str_equal(ids->pdata[i], ids->pdata[i - 1]))
            g_ptr_array_remove_index(ids, i);
    }
    return ids;
}

bool store_each_series(Store *store, const SeriesFilter *filter, SeriesVisitor *visit, void *data,
                       GError **error)
{
    g_autoptr(GPtrArray) ids = store_metric_ids(store, filter->globs);
    g_autoptr(GHashTable) occasions = occasions_cache_new();
    g_autoptr(GHashTable) visits = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(Facts) projects = store_projects(store, filter->project, error);
    if (!projects)
        return false;
    g_autoptr(GString) on_mainline = g_string_new("[0");
    g_autoptr(GString) on_any_branch = g_string_new("[0");
    Walk walk = {store,
                 filter,
                 visit,
                 data,
                 projects->len > 1,
                 {filter->branch, on_mainline, on_any_branch},
                 visits,
                 occasions};
    choose_branches(&walk);
    FOR_EACH (const char, id, ids) {
        g_autoptr(GPtrArray) entries = list_entries(&walk, id);
        FOR_EACH (const Entry, entry, entries) {
            if (!visit_entry(&walk, entry, error))
                return false;
        }
    }
    return sql_check(store, error);
}
