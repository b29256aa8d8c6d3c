/* The list of runs.
 *
 * Shards are of one run if they agree in their gate, their commits, their number and their workflow
 * run. A shard that such a run already has, from the same class of machine, starts the next one. */
#include "store/runs.h"

#include "gate/verdict/merge.h"
#include "util/list.h"

static const Field listed_run_fields[] = {
    FIELD(ListedRun, id, FIELD_TEXT),
    FIELD(ListedRun, project, FIELD_TEXT),
    FIELD(ListedRun, parts, FIELD_TEXTS),
    FIELD(ListedRun, verdict, FIELD_CHOICE, .choices = run_verdict_names),
    {0},
};
static const RecordType listed_run_type = {sizeof(ListedRun), listed_run_fields};

#define WITH_FIRST_COMPARISON                                                                      \
    " FROM run JOIN comparison c ON c.key = (SELECT min(key) FROM comparison WHERE run = run.key)"

/* Each shard's `turn` counts how often it has come before. */
static const char *const shards_by_run =
    "WITH shard AS (SELECT id, time, run.key, run.verdict, machine,"
    "   json_extract(run.rest, '$.shard') AS number,"
    "   json_array(kind, gate, base_commit, head_commit,"
    "    json_extract(run.rest, '$.shards', '$.origin.workflow_run', '$.origin.project'),"
    "    json_extract(c.rest, '$.head.dirty', '$.measure_only')) AS whole" WITH_FIRST_COMPARISON
    "  WHERE json_extract(run.rest, '$.shards') > 0),"
    " counted AS (SELECT *,"
    "   row_number() OVER (PARTITION BY whole, number, machine ORDER BY time, key) AS turn"
    "  FROM shard)"
    "SELECT id, verdict, dense_rank() OVER (ORDER BY whole, turn) AS place FROM counted"
    " ORDER BY place, number, id";

static const char *const matching_runs =
    "WITH accepted AS (SELECT c.run, note FROM comparison c JOIN outcome ON comparison = c.key"
    "  WHERE outcome.verdict = 'accepted')"
    "SELECT id, run.verdict, (SELECT project FROM origin"
    "  WHERE name = coalesce(json_extract(run.rest, '$.origin.project'), ''))" WITH_FIRST_COMPARISON
    " WHERE (?1 IS NULL OR contains(note, ?1)"
    "   OR contains(json_extract(c.rest, '$.head.subject'), ?1)"
    "   OR ?1 = '#' || json_extract(run.rest, '$.origin.pull_request')"
    "   OR run.key IN (SELECT run FROM accepted WHERE contains(accepted.note, ?1)))"
    "  AND (?2 IS NULL OR instr(head_commit, lower(?2)) = 1) AND (?3 IS NULL OR branch = ?3)"
    "  AND (?4 IS NULL OR run.key IN (SELECT run FROM comparison WHERE contains(machine, ?4)))"
    "  AND (?5 IS NULL OR run.verdict = ?5"
    "   OR (?5 = 'accepted' AND run.key IN (SELECT run FROM accepted)))"
    "  AND time BETWEEN coalesce(?6, time) AND coalesce(?7, time)"
    "  AND (coalesce(?8, ?9) IS NULL OR (SELECT position FROM revision WHERE id = head_commit)"
    "   BETWEEN coalesce(?8, 0) AND coalesce(?9, 9e18))"
    "  AND (?10 IS NULL OR coalesce(json_extract(run.rest, '$.origin.project'), '')"
    "   IN (SELECT name FROM origin WHERE is_project(project, ?10)))"
    " ORDER BY time DESC, run.key DESC";

/* The row starts with the part's id and verdict. */
static void add_part(ListedRun *run, sqlite3_stmt *row)
{
    strv_add(&run->parts, sql_text(row, 0));
    int verdict = strv_find(run_verdict_names, sql_text(row, 1));
    run->verdict = MAX((int)run->verdict, verdict);
}

GPtrArray *store_sharded_runs(Store *store)
{
    GPtrArray *runs = record_list_new();
    FOR_EACH_ROW (row, store, shards_by_run) {
        if (sqlite3_column_int64(row, 2) > runs->len)
            record_append(runs, &listed_run_type);
        add_part(runs->pdata[runs->len - 1], row);
    }
    FOR_EACH (ListedRun, run, runs)
        run->id = run->parts[1] ? results_merged_id(run->parts) : g_strdup(run->parts[0]);
    return runs;
}

/* From the id of each shard to its run; and from the run's own, which it has if it was imported
 * whole as well. */
static GHashTable *index_shards(const GPtrArray *sharded)
{
    GHashTable *runs = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (ListedRun, run, sharded) {
        g_hash_table_insert(runs, run->id, run);
        FOR_EACH_TEXT (part, run->parts)
            g_hash_table_insert(runs, (char *)part, run);
    }
    return runs;
}

/* One shard may have the verdict that is wanted, while its run has a worse one. */
static bool has_verdict(const ListedRun *run, const char *wanted)
{
    return !wanted || !g_strv_contains(run_verdict_names, wanted) ||
           g_str_equal(run_verdict_names[run->verdict], wanted);
}

GPtrArray *store_runs(Store *store, const RunFilter *filter, GError **error)
{
    const Window *window = &filter->window;
    g_autoptr(GPtrArray) runs = record_list_new();
    sql_script(store, "SAVEPOINT listing");
    g_autoptr(GPtrArray) sharded = store_sharded_runs(store);
    g_autoptr(GHashTable) wholes = index_shards(sharded);
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    FOR_EACH_ROW (row, store, matching_runs, TEXT(filter->search), TEXT(filter->commit),
                  TEXT(filter->branch), TEXT(filter->machine), TEXT(filter->verdict),
                  OPTIONAL(window->since), OPTIONAL(window->until), OPTIONAL(window->first),
                  OPTIONAL(window->last), TEXT(filter->project)) {
        ListedRun *whole = g_hash_table_lookup(wholes, sql_text(row, 0));
        if ((filter->most && runs->len == filter->most) ||
            (whole && !(has_verdict(whole, filter->verdict) && g_hash_table_add(listed, whole))))
            continue;
        ListedRun *run = record_append(runs, &listed_run_type);
        if (whole) {
            record_assign(&listed_run_type, run, whole);
        } else {
            run->id = g_strdup(sql_text(row, 0));
            add_part(run, row);
        }
        run->project = g_strdup(sql_text(row, 2));
    }
    sql_script(store, "RELEASE listing");
    return sql_check(store, error) ? g_steal_pointer(&runs) : NULL;
}
