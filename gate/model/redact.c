#include "gate/model/redact.h"

#include "util/list.h"
#include "util/secrets.h"

static void apply(char *(*mask)(const char *), char **text)
{
    g_autofree char *plain = *text;
    *text = plain ? mask(plain) : NULL;
}

static void redact_facts(Facts *facts)
{
    FOR_EACH (Fact, fact, facts)
        apply(secrets_mask, &fact->value);
}

/* A harness may name a case by its command. Names that differed only in a secret get a number. */
static void redact_name(char **name, GHashTable *taken)
{
    g_autofree char *plain = *name;
    *name = secrets_mask_name(plain);
    const char *mark = strstr(*name, "***");
    guint earlier = mark ? GPOINTER_TO_UINT(g_hash_table_lookup(taken, *name)) : 0;
    if (mark)
        g_hash_table_insert(taken, g_strdup(*name), GUINT_TO_POINTER(earlier + 1));
    if (!earlier)
        return;
    g_autofree char *same = *name;
    *name = g_strdup_printf("%.*s***%u%s", (int)(mark - same), same, earlier + 1, mark + 3);
}

static void redact_comparison(Comparison *comparison)
{
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH_SIDE (side) {
        apply(secrets_mask, &comparison->sides[side].build);
        redact_facts(comparison->sides[side].env);
    }
    FOR_EACH (BenchmarkRun, run, comparison->benchmarks) {
        redact_name(&run->name, taken);
        redact_facts(run->env);
        FOR_EACH (KernelChange, kernel, run->counters)
            apply(secrets_mask_name, &kernel->name); /* it starts with the row's */
        FOR_EACH_SIDE (side)
            apply(secrets_mask, &run->command[side]);
    }
    FOR_EACH (Metric, metric, comparison->metrics) {
        redact_name(&metric->id, taken);
        apply(secrets_mask_name, &metric->former_id);
        apply(secrets_mask, &metric->note);
        FOR_EACH_SIDE (side)
            redact_facts(metric->facts[side]); /* hyperfine's hold the whole command */
    }
    FOR_EACH (Expectation, expectation, comparison->artifacts.expectations)
        apply(secrets_mask, &expectation->name); /* its command, unless it was given one */
    FOR_EACH (Finding, finding, comparison->findings) {
        apply(secrets_mask_name, &finding->benchmark);
        apply(secrets_mask, &finding->message);
        apply(secrets_mask, &finding->detail);
    }
}

void result_redact(Result *result)
{
    apply(secrets_mask, &result->config);
    apply(secrets_mask, &result->note);
    apply(secrets_mask_name, &result->repeat);
    apply(secrets_mask_name, &result->origin.project);
    apply(secrets_mask_name, &result->origin.project_url);
    FOR_EACH (Comparison, comparison, result->comparisons)
        redact_comparison(comparison);
}
