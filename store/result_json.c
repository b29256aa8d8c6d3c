#include "store/result_json.h"

#include "util/list.h"
#include "util/text.h"

/* Pairs that are still to be had: by the metrics that fail the run, and by the others. */
typedef struct {
    size_t failing, others;
} Allowance;

static Allowance allowance_of(const Result *result, size_t most_pairs)
{
    size_t claimed = 0;
    FOR_EACH (const Comparison, comparison, result->comparisons) {
        FOR_EACH (const Metric, metric, comparison->metrics)
            claimed += metric_fails(metric) ? metric->samples.first->len : 0;
    }
    claimed = MIN(claimed, most_pairs);
    return (Allowance){claimed, most_pairs - claimed};
}

static bool allowance_grants(Allowance *allowance, const Metric *metric)
{
    size_t *left = metric_fails(metric) ? &allowance->failing : &allowance->others;
    if (metric->samples.first->len > *left)
        return false;
    *left -= metric->samples.first->len;
    return true;
}

static void add_record(cJSON *object, const char *list, const RecordType *type, const void *record)
{
    cJSON_AddItemToArray(cJSON_GetObjectItemCaseSensitive(object, list),
                         record_write(type, record, cJSON_CreateObject()));
}

static cJSON *write_comparison(const Comparison *comparison, Allowance *allowance, cJSON *object)
{
    Comparison heading = *comparison;
    heading.metrics = NULL;
    record_write(&comparison_type, &heading, object);

    guint bare = 0;
    FOR_EACH (const Metric, metric, comparison->metrics) {
        Metric written = *metric;
        if (!allowance_grants(allowance, metric)) {
            written.samples = (Samples){0};
            bare++;
        }
        add_record(object, "metrics", &metric_type, &written);
    }
    if (bare) {
        g_autofree char *note = g_strdup_printf(
            "the result file has no room for the samples of %u metric%s", bare, plural(bare));
        add_record(object, "findings", &finding_type, &(Finding){SEVERITY_NOTE, .message = note});
    }
    return object;
}

cJSON *result_json(const Result *result, size_t most_pairs)
{
    cJSON *document = cJSON_CreateObject();
    cJSON_AddNumberToObject(document, "schema", RESULT_SCHEMA);
    Result heading = *result;
    heading.comparisons = NULL;
    record_write(&result_type, &heading, document);

    Allowance allowance = allowance_of(result, most_pairs);
    if (result->comparisons->len == 1) {
        cJSON_DeleteItemFromObjectCaseSensitive(document, "comparisons");
        return write_comparison(result->comparisons->pdata[0], &allowance, document);
    }
    FOR_EACH (const Comparison, comparison, result->comparisons)
        cJSON_AddItemToArray(cJSON_GetObjectItemCaseSensitive(document, "comparisons"),
                             write_comparison(comparison, &allowance, cJSON_CreateObject()));
    return document;
}
