#include "gate/kernels/case_notes.h"

#include "gate/kernels/match.h"
#include "gate/model/cases.h"
#include "gate/verdict/parts.h"
#include "util/list.h"
#include "util/text.h"

static const Facts *parameters_of(const Metric *timed)
{
    return timed->facts[timed->facts[SIDE_HEAD]->len ? SIDE_HEAD : SIDE_BASE];
}

static void add_differing(GHashTable *names, const Facts *parameters, const Facts *others)
{
    FOR_EACH (const Fact, fact, parameters) {
        if (g_strcmp0(fact->value, facts_get(others, fact->name)) != 0)
            g_hash_table_add(names, fact->name);
    }
}

/* The parameters that have more than one value among the cases, counting absence as one. */
static GHashTable *varying_parameters(const GPtrArray *cases)
{
    GHashTable *varying = g_hash_table_new(g_str_hash, g_str_equal);
    const Facts *first = parameters_of(cases->pdata[0]);
    FOR_EACH (const Metric, timed, cases) {
        add_differing(varying, parameters_of(timed), first);
        add_differing(varying, first, parameters_of(timed));
    }
    return varying;
}

/* The callee is named only where the parameters alone would not tell the cases apart. */
static char *short_name(const Metric *timed, GHashTable *varying, bool with_family)
{
    GString *name = g_string_new(NULL);
    FOR_EACH (const Fact, fact, parameters_of(timed)) {
        if (g_hash_table_contains(varying, fact->name) && !g_str_equal(fact->name, CASE_FAMILY))
            text_add(name, ",", "%s=%s", fact->name, fact->value);
    }
    if (with_family || !name->len)
        g_string_prepend(g_string_prepend(name, name->len ? "/" : ""),
                         facts_get(parameters_of(timed), CASE_FAMILY));
    return g_string_free(name, FALSE);
}

/* From each case's name to its short one. */
static GHashTable *shorten_names(const GPtrArray *cases)
{
    g_autoptr(GHashTable) varying = varying_parameters(cases);
    g_autoptr(GHashTable) taken = table_by_text(NULL);
    bool clash = false;
    FOR_EACH (const Metric, timed, cases)
        clash |= !g_hash_table_add(taken, short_name(timed, varying, false));
    GHashTable *names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    FOR_EACH (const Metric, timed, cases)
        g_hash_table_insert(names, (char *)timed->case_name, short_name(timed, varying, clash));
    return names;
}

void cases_annotate(GPtrArray *metrics, const char *row)
{
    g_autoptr(GPtrArray) cases = g_ptr_array_new();
    g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
    FOR_EACH (Metric, metric, metrics) {
        if (metric_is_of_case(metric) &&
            g_hash_table_insert(by_name, (char *)metric->case_name, metric))
            g_ptr_array_add(cases, metric);
    }
    g_autoptr(GHashTable) names = cases->len ? shorten_names(cases) : NULL;
    FOR_EACH (Metric, metric, metrics) {
        const Metric *timed = g_hash_table_lookup(by_name, metric->case_name);
        size_t prefix = timed ? metric_measure(timed) - 1 - timed->id : 0;
        if (!timed || strncmp(metric->id, timed->id, prefix) != 0)
            continue;
        metric->label = g_strconcat(row, "/", g_hash_table_lookup(names, metric->case_name),
                                    metric->id + prefix, NULL);
        if (metric->source == SOURCE_KERNEL)
            metric->share = parts_time(metric, SIDE_HEAD) / timed->value[SIDE_HEAD];
    }
}
