/* This walks the tables of fields, so a text that is added to the result is masked from the start.
 * Only names, which have to stay recognisable, need a row below. */
#include "gate/model/redact.h"

#include "util/list.h"
#include "util/secrets.h"

typedef char *Mask(const char *text);

/* Field names stand between spaces. */
static const struct {
    const RecordType *type;
    const char *kept;  /* from git, GitHub or noisegate itself, and never from a program */
    const char *names; /* masked as names are, with all that is below them */
} keys[] = {
    {&result_type, " id version ", " gate aliases repeat origin "},
    {&origin_type, " event branch default_branch pull_request_head run_url ", ""},
    {&comparison_type, " hardware ", " edited inputs "},
    {&revision_type, " commit parents branch ", " label subject "},
    {&benchmark_run_type, "", " name profile stacks counters "},
    {&metric_type, "", " id label former_id benchmark unit timer "},
    {&finding_type, "", " benchmark "},
    {&artifact_type, " base_hash head_hash ", ""},
    {&output_check_type, " base_hash head_hash ", ""},
    {&artifacts_type, "", " files functions kernels "},
};

static bool lists(const char *names, const char *name)
{
    for (const char *at = names; (at = strstr(at, name)); at++) {
        if (at[-1] == ' ' && at[strlen(name)] == ' ')
            return true;
    }
    return false;
}

/* NULL for a field that is kept. */
static Mask *mask_of(const RecordType *type, const Field *field, Mask *inherited)
{
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (keys[i].type == type && lists(keys[i].kept, field->name))
            return NULL;
        if (keys[i].type == type && lists(keys[i].names, field->name))
            return secrets_mask_name;
    }
    return inherited;
}

static void apply(Mask *mask, char **text)
{
    g_autofree char *plain = *text;
    *text = plain ? mask(plain) : NULL;
}

static void redact_record(const RecordType *type, void *record, Mask *inherited)
{
    for (const Field *field = type->fields; field->name; field++) {
        void *slot = G_STRUCT_MEMBER_P(record, field->offset);
        Mask *mask = mask_of(type, field, inherited);
        if (!mask)
            continue;
        if (field->type == FIELD_TEXT) {
            apply(mask, slot);
        } else if (field->type == FIELD_TEXTS) {
            for (GStrv text = *(GStrv *)slot; text && *text; text++)
                apply(mask, text);
        } else if (field->type == FIELD_FACTS) {
            FOR_EACH (Fact, fact, *(Facts **)slot) {
                apply(secrets_mask_name, &fact->name);
                apply(mask, &fact->value);
            }
        } else if (field->type == FIELD_RECORDS) {
            FOR_EACH (void, item, *(GPtrArray **)slot)
                redact_record(field->record, item, mask);
        } else if (field->type == FIELD_RECORD) {
            redact_record(field->record, slot, mask);
        }
    }
}

/* Names that differed only in a secret get a number. */
static void keep_apart(char **name, GHashTable *taken)
{
    const char *mark = strstr(*name, "***");
    guint earlier = mark ? GPOINTER_TO_UINT(g_hash_table_lookup(taken, *name)) : 0;
    if (mark)
        g_hash_table_insert(taken, g_strdup(*name), GUINT_TO_POINTER(earlier + 1));
    if (!earlier)
        return;
    g_autofree char *same = *name;
    *name = g_strdup_printf("%.*s***%u%s", (int)(mark - same), same, earlier + 1, mark + 3);
}

void result_redact(Result *result)
{
    /* A stored result says by itself which variables its config passed on. */
    FOR_EACH (const Comparison, comparison, result->comparisons) {
        FOR_EACH_SIDE (side)
            secrets_note_passed_on(comparison->sides[side].env);
        FOR_EACH (const BenchmarkRun, run, comparison->benchmarks)
            secrets_note_passed_on(run->env);
    }
    redact_record(&result_type, result, secrets_mask);
    FOR_EACH (Comparison, comparison, result->comparisons) {
        g_autoptr(GHashTable) taken = table_by_text(NULL);
        FOR_EACH (BenchmarkRun, run, comparison->benchmarks)
            keep_apart(&run->name, taken);
        FOR_EACH (Metric, metric, comparison->metrics)
            keep_apart(&metric->id, taken);
    }
}

void result_scrub(Result *result)
{
    FOR_EACH (Comparison, comparison, result->comparisons) {
        FOR_EACH (Finding, finding, comparison->findings)
            g_clear_pointer(&finding->detail, g_free);
    }
    result_redact(result);
}
