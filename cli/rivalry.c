#include "cli/rivalry.h"

#include "cli/selection.h"
#include "runner/interleave.h"
#include "runner/site.h"
#include "util/list.h"

typedef struct {
    const Config *config;
    Result *result;
    Workspace *workspace;
    GHashTable *sites; /* by variant; each has caches of its own */
} Rivalry;

static Site *site_of(Rivalry *rivalry, const Variant *variant, GError **error)
{
    Site *site = g_hash_table_lookup(rivalry->sites, variant->name);
    if (site)
        return site;
    g_autofree char *here = g_get_current_dir();
    if (!(site = workspace_add_site(rivalry->workspace, variant->name, here, error)))
        return NULL;
    g_hash_table_insert(rivalry->sites, site->name, site);
    site_configure(site, rivalry->config->env);
    return site_prepare(site, rivalry->config, variant->env, error) ? site : NULL;
}

static Comparison *comparison_of(const Rivalry *rivalry, const Site *base, const Site *head)
{
    Result *result = rivalry->result;
    FOR_EACH (Comparison, comparison, result->comparisons) {
        if (g_strcmp0(comparison->sides[SIDE_BASE].label, base->name) == 0 &&
            g_strcmp0(comparison->sides[SIDE_HEAD].label, head->name) == 0)
            return comparison;
    }
    Comparison *first = result->comparisons->pdata[0], *comparison = first;
    if (first->sides[SIDE_BASE].label) {
        comparison = record_append(result->comparisons, &comparison_type);
        record_assign(&hardware_type, &comparison->hardware, &first->hardware);
    }
    FOR_EACH_SIDE (side) {
        const Site *site = side == SIDE_BASE ? base : head;
        comparison->sides[side].label = g_strdup(site->name);
        facts_merge(comparison->sides[side].env, site->env);
        facts_merge(comparison->sides[side].env, rivalry->config->env);
    }
    return comparison;
}

static bool measure_row(Rivalry *rivalry, const MatrixRow *row, Schedule schedule, GError **error)
{
    const GPtrArray *variants = row->benchmark->variants;
    g_autofree Arm *arms = g_new0(Arm, variants->len);
    for (guint i = 0; i < variants->len; i++) {
        const Variant *variant = variants->pdata[i];
        if (!(arms[i].site = site_of(rivalry, variant, error)))
            return false;
        arms[i].command = variant->run ? variant->run : row->benchmark->run;
        arms[i].env = variant->env;
        arms[i].comparison = i ? comparison_of(rivalry, arms[0].site, arms[i].site) : NULL;
    }
    Study study = {.benchmark = row->benchmark,
                   .name = row->name,
                   .values = row->values,
                   .arms = arms,
                   .arm_count = variants->len};
    schedule.alpha /= variants->len - 1;
    return interleave(&study, &schedule, error);
}

static bool measure(const Request *request, const Config *config, Result *result, GError **error)
{
    g_autoptr(GPtrArray) rows = selection_rows(request, config, error);
    g_autoptr(MachineLock) lock = rows ? lock_acquire("comparing commands", error) : NULL;
    g_autoptr(Workspace) workspace = lock ? workspace_open(error) : NULL;
    if (!workspace)
        return false;

    g_autoptr(GHashTable) sites = g_hash_table_new(g_str_hash, g_str_equal);
    Rivalry rivalry = {config, result, workspace, sites};
    Schedule schedule = {.alpha = selection_alpha(request, config),
                         .aliases = config->aliases,
                         .seed = request->seed,
                         .rivals = true,
                         .prepare_timeout = config->prepare_timeout,
                         .rows = rows->len};
    FOR_EACH (const MatrixRow, row, rows) {
        schedule.position++;
        if (!measure_row(&rivalry, row, schedule, error))
            return false;
    }
    FOR_EACH (Comparison, comparison, result->comparisons)
        selection_check_gates(config, comparison);
    return true;
}

Result *rivalry_run(const Request *request, Config *config)
{
    g_autoptr(GTimer) timer = g_timer_new();
    g_autoptr(GError) error = NULL;
    Result *result = request_result(request);
    selection_configure(request, config, result);
    if (!measure(request, config, result, &error))
        comparison_report_error(result->comparisons->pdata[0], NULL, error);
    result->seconds = g_timer_elapsed(timer, NULL);
    result_conclude(result);
    return result;
}
