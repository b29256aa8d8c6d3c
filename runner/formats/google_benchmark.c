/* Google Benchmark's JSON. A case's aggregate rows (mean, median and so on) are read only if the
 * file has none of its repetitions. */
#include "runner/formats/readers.h"
#include "util/list.h"

static const Measure known_counters[] = {
    {"allocs_per_iter", "allocs", ROLE_TOTAL},
    {"bytes_per_second", "bytes/s", ROLE_DERIVED},
    {"items_per_second", "items/s", ROLE_DERIVED},
    {"max_bytes_used", UNIT_BYTES, ROLE_SHOWN},
    {"total_allocated_bytes", UNIT_BYTES, ROLE_SHOWN},
    {"net_heap_growth", UNIT_BYTES, ROLE_SHOWN},
};

static char *const not_counters[] = {"family_index",
                                     "per_family_instance_index",
                                     "repetitions",
                                     "repetition_index",
                                     "threads",
                                     "iterations",
                                     "real_time",
                                     "cpu_time",
                                     NULL};

/* Of a case's rows, those of the highest rank are read. */
typedef enum { RANK_NONE, RANK_MEAN, RANK_MEDIAN, RANK_REPETITION } Rank;

/* Before 2019 only a suffix marked an aggregate, so a benchmark may really be called "x_mean". The
 * library wrote all of its aggregates together, which tells the two apart. */
static const char *old_aggregate(const char *name, GHashTable *names)
{
    static char *const suffixes[] = {"_mean", "_median", "_stddev", NULL};
    const char *suffix = strrchr(name, '_');
    if (!suffix)
        return NULL;
    if (g_str_equal(suffix, "_BigO") || g_str_equal(suffix, "_RMS"))
        return suffix;
    g_autofree char *spread = g_strdup_printf("%.*s_stddev", (int)(suffix - name), name);
    return strv_has(suffixes, suffix) && g_hash_table_contains(names, spread) ? suffix : NULL;
}

static char *case_of(const cJSON *row, GHashTable *names, Rank *rank)
{
    const char *name = json_get_text(row, "name"), *run_name = json_get_text(row, "run_name");
    const char *type = json_get_text(row, "run_type");
    const char *suffix = type ? strrchr(name, '_') : old_aggregate(name, names);
    if (type ? !g_str_equal(type, "aggregate") : !suffix) {
        *rank = RANK_REPETITION;
        return g_strdup(run_name ? run_name : name);
    }
    *rank = g_strcmp0(suffix, "_median") == 0 ? RANK_MEDIAN
            : g_strcmp0(suffix, "_mean") == 0 ? RANK_MEAN
                                              : RANK_NONE;
    return run_name ? g_strdup(run_name) : g_strndup(name, suffix ? suffix - name : 0);
}

static Measure counter_measure(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(known_counters); i++) {
        if (g_str_equal(name, known_counters[i].name))
            return known_counters[i];
    }
    return (Measure){name, "", ROLE_SHOWN};
}

/* If `row` is an aggregate of medians, `means` is that of the means. Otherwise it is NULL. */
static bool read_row(const cJSON *row, const cJSON *means, Sheet *sheet, GError **error)
{
    if (cJSON_IsTrue(json_get(row, "error_occurred")))
        return sheet_omit(sheet, "failed", json_get_text(row, "error_message"));
    if (cJSON_IsTrue(json_get(row, "skipped")))
        return sheet_omit(sheet, "was skipped", json_get_text(row, "skip_message"));

    const char *unit = json_get_text(row, "time_unit");
    if (!unit || !unit_is_time(unit))
        return fail(error, "`%s` has no \"time_unit\" that is a unit of time",
                    json_get_text(row, "name"));
    sheet_add(sheet, (Measure){"real_time", unit, .mean = json_get_number(means, "real_time")},
              json_get_number(row, "real_time"));
    sheet_add(sheet,
              (Measure){"cpu_time", unit, ROLE_SHOWN, .mean = json_get_number(means, "cpu_time")},
              json_get_number(row, "cpu_time"));
    FOR_EACH_JSON (member, row) {
        bool numeric = cJSON_IsNumber(member) || cJSON_IsNull(member) || scan_is_non_finite(member);
        if (numeric && !strv_has(not_counters, member->string))
            sheet_add(sheet, counter_measure(member->string), cJSON_GetNumberValue(member));
    }
    return true;
}

/* Two different benchmarks may have one name, in one program or in two. Giving them different
 * origins keeps the sheet from taking them for repetitions. */
static guint origin_of(const cJSON *row, guint program)
{
    double family = json_get_number(row, "family_index");
    return program + g_double_hash(&(double){family >= 0 ? family : 0});
}

static GHashTable *best_ranks(const cJSON *rows, GHashTable *names, GHashTable *means)
{
    GHashTable *best = table_by_text(NULL);
    FOR_EACH_JSON (row, rows) {
        Rank rank;
        g_autofree char *name = case_of(row, names, &rank);
        if (rank == RANK_MEAN)
            g_hash_table_insert(means, g_strdup(name), (cJSON *)row);
        if (rank > GPOINTER_TO_UINT(g_hash_table_lookup(best, name)))
            g_hash_table_insert(best, g_steal_pointer(&name), GUINT_TO_POINTER(rank));
    }
    return best;
}

bool read_google_benchmark(const cJSON *document, void *sheet, GError **error)
{
    const cJSON *rows = json_get(document, "benchmarks");
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH_JSON (row, rows) {
        if (!json_get_text(row, "name"))
            return fail(error, "a benchmark has no \"name\"");
        g_hash_table_add(names, (char *)json_get_text(row, "name"));
    }

    guint program = g_str_hash(scan_json_text(json_get(document, "context"), "executable", ""));
    g_autoptr(GHashTable) means = table_by_text(NULL);
    g_autoptr(GHashTable) best = best_ranks(rows, names, means);
    FOR_EACH_JSON (row, rows) {
        Rank rank;
        g_autofree char *name = case_of(row, names, &rank);
        if (rank == RANK_NONE || rank < GPOINTER_TO_UINT(g_hash_table_lookup(best, name)))
            continue;
        sheet_begin(sheet, (Case){name, .origin = origin_of(row, program)});
        if (!read_row(row, rank == RANK_MEDIAN ? g_hash_table_lookup(means, name) : NULL, sheet,
                      error))
            return false;
    }
    return true;
}
