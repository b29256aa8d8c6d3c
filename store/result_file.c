#include "store/result_file.h"

#include "gate/history/series.h"
#include "util/list.h"
#include "util/text.h"

#include <math.h>

/* A new member needs no new number, provided that it is not required: older readers pass over it,
 * and older files leave it absent. Raise the number for what an older reader would refuse or
 * misread, such as a new word among a field's choices. */
#define RESULT_SCHEMA 1

#define RUN_ID_PATTERN "^[A-Za-z0-9][A-Za-z0-9._-]{0,127}\\z"

/* A small file can still take much memory: "{}" can become a record of a kilobyte, and a control
 * character takes six bytes when it is written again. */
#define MOST_OBJECTS 500000
#define MOST_MEMBERS 1100 /* a map in a config, and the variables that we add to it */
#define MOST_COMPARISONS 10000
#define MOST_PARENTS 1000

static bool check_schema(const cJSON *document, GError **error)
{
    double schema = json_get_number(document, "schema");
    if (schema > RESULT_SCHEMA)
        return fail(error, "its schema, %g, is newer than this noisegate reads (%d); upgrade it",
                    schema, RESULT_SCHEMA);
    return (schema >= 1 && schema == floor(schema)) ||
           fail(error, "not a result file of noisegate's, since it lacks a \"schema\" number");
}

typedef struct {
    size_t objects, bytes;
    int widest; /* the most members of one object */
} Bulk;

static size_t escaped_length(const char *text)
{
    size_t length = 0;
    for (; text && *text; text++)
        length += (guchar)*text < ' ' && *text != '\n' ? strlen("\\u0000") : 1;
    return length;
}

static void weigh(const cJSON *value, Bulk *bulk)
{
    if (cJSON_IsObject(value)) {
        bulk->objects++;
        bulk->widest = MAX(bulk->widest, cJSON_GetArraySize(value));
    }
    bulk->bytes += escaped_length(value->string) + escaped_length(value->valuestring);
    FOR_EACH_JSON (child, value)
        weigh(child, bulk);
}

static bool check_bulk(const cJSON *document, GError **error)
{
    Bulk bulk = {0};
    weigh(document, &bulk);
    if (bulk.objects > MOST_OBJECTS)
        return fail(error, "it holds more than the limit of %d objects", MOST_OBJECTS);
    if (bulk.widest > MOST_MEMBERS)
        return fail(error, "an object in it has more than the limit of %d members", MOST_MEMBERS);
    if (cJSON_GetArraySize(json_get(document, "comparisons")) > MOST_COMPARISONS)
        return fail(error, "it holds more than the limit of %d comparisons", MOST_COMPARISONS);
    return bulk.bytes <= RESULT_FILE_LIMIT ||
           fail(error, "as valid JSON, its text is larger than the limit of a result file");
}

static bool check_revision(const Revision *revision, GError **error)
{
    if (g_strv_length(revision->parents) > MOST_PARENTS)
        return fail(error, "it has more than the limit of %d parents", MOST_PARENTS);
    if (revision->commit && !commit_id_check(revision->commit, error))
        return false;
    FOR_EACH_TEXT (parent, revision->parents) {
        if (!commit_id_check(parent, error))
            return false;
    }
    return true;
}

static bool check_comparison(const Comparison *comparison, GError **error)
{
    FOR_EACH_SIDE (side) {
        if (!check_revision(&comparison->sides[side], error))
            return fail_within(error, "%s: ", side_names[side]);
    }
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const Metric, metric, comparison->metrics) {
        const Samples *samples = &metric->samples;
        if (!g_hash_table_add(ids, metric->id))
            return fail(error, "`%s` is listed twice", metric->id);
        if (samples->values[SIDE_BASE]->len != samples->first->len ||
            samples->values[SIDE_HEAD]->len != samples->first->len)
            return fail(error, "the sample columns of `%s` differ in length", metric->id);
    }
    return true;
}

bool result_check(Result *result, GError **error)
{
    if (!g_regex_match_simple(RUN_ID_PATTERN, result->id, 0, 0))
        return fail(error, "id: expected up to 128 letters, digits, dots and dashes");
    FOR_EACH (const Comparison, comparison, result->comparisons) {
        if (!check_comparison(comparison, error))
            return false;
    }
    RunVerdict stated = result->verdict;
    result_conclude(result);
    return stated == result->verdict ||
           fail(error, "its verdict is `%s`, but its rows and findings say `%s`",
                run_verdict_names[stated], run_verdict_names[result->verdict]);
}

static bool parse(Result *result, const char *text, GError **error)
{
    g_autoptr(cJSON) document = json_parse(text, error);
    if (!document || !check_schema(document, error) || !check_bulk(document, error) ||
        !record_read(&result_type, result, document, error))
        return false;
    /* A lone comparison has its members at the top of the document. */
    if (result->comparisons->len == 0 &&
        !record_read(&comparison_type, record_append(result->comparisons, &comparison_type),
                     document, error))
        return false;
    return result_check(result, error);
}

Result *result_file_read(const char *path, GError **error)
{
    g_autoptr(GString) bytes = file_read(path, RESULT_FILE_LIMIT, error);
    if (!bytes)
        return NULL;
    g_autofree char *text = text_decode(bytes->str, bytes->len);
    g_autoptr(Result) result = record_new(&result_type);
    if (!parse(result, text, error)) {
        fail_within(error, "%s: ", path);
        return NULL;
    }
    return g_steal_pointer(&result);
}

/* More pairs of samples than this are not worth trying to fit. */
#define MOST_PAIRS_WRITTEN (JSON_MOST_VALUES / 3)

typedef struct {
    enum { SAMPLES_OF_ALL, SAMPLES_OF_FAILING, SAMPLES_OF_NONE } samples;
    bool small;
} Form;

static bool keeps_samples(Form form, const Metric *metric)
{
    return form.samples == SAMPLES_OF_ALL ||
           (form.samples == SAMPLES_OF_FAILING && metric_fails(metric));
}

static size_t count_pairs(const Result *result, Form form)
{
    size_t pairs = 0;
    FOR_EACH (const Comparison, comparison, result->comparisons) {
        FOR_EACH (const Metric, metric, comparison->metrics)
            pairs += keeps_samples(form, metric) ? metric->samples.first->len : 0;
    }
    return pairs;
}

static void write_metric(const Metric *metric, Form form, cJSON *object)
{
    Metric written = *metric;
    written.samples = keeps_samples(form, metric) ? metric->samples : (Samples){0};
    record_write(&metric_type, &written, object);
    if (!form.small)
        return;
    json_drop_blanks(cJSON_GetObjectItemCaseSensitive(object, "samples"));
    json_drop_blanks(object);
    if (!metric->gated)
        cJSON_AddFalseToObject(object, "gated"); /* which is required */
}

static void write_comparison(const Comparison *comparison, Form form, cJSON *object)
{
    record_write_without("metrics", &comparison_type, comparison, object);
    cJSON *metrics = cJSON_AddArrayToObject(object, "metrics");
    guint bare = 0;
    FOR_EACH (const Metric, metric, comparison->metrics) {
        write_metric(metric, form, json_add_item(metrics));
        bare += !keeps_samples(form, metric) && metric->samples.first->len;
    }
    g_autofree char *note = g_strdup_printf(
        "the result file has no room for the samples of %u metric%s", bare, plural(bare));
    if (bare)
        record_write(&finding_type, &(Finding){SEVERITY_NOTE, .message = note},
                     json_add_item(cJSON_GetObjectItem(object, "findings")));
}

static cJSON *write_document(const Result *result, Form form)
{
    cJSON *document = cJSON_CreateObject();
    json_add_number(document, "schema", RESULT_SCHEMA);
    record_write_without("comparisons", &result_type, result, document);
    cJSON *list =
        result->comparisons->len == 1 ? NULL : cJSON_AddArrayToObject(document, "comparisons");
    FOR_EACH (const Comparison, comparison, result->comparisons)
        write_comparison(comparison, form, list ? json_add_item(list) : document);
    return document;
}

/* NULL if result_file_read would refuse the text for its size. */
static char *print_within_limits(const Result *result, Form form, GError **error)
{
    g_autoptr(cJSON) document = write_document(result, form);
    if (!check_bulk(document, error))
        return NULL;
    g_autofree char *text = form.small ? cJSON_PrintUnformatted(document) : json_print(document);
    bool fits =
        json_check_size(text, error) &&
        (strlen(text) <= RESULT_FILE_LIMIT ||
         fail(error, "it is larger than the limit of %zu MiB", RESULT_FILE_LIMIT / MEBIBYTE));
    return fits ? g_steal_pointer(&text) : NULL;
}

static bool write_fitting(const Result *result, Form form, const char *path, GError **error)
{
    g_autofree char *text = NULL;
    for (; !text && form.samples <= SAMPLES_OF_NONE; form.samples++) {
        if (count_pairs(result, form) <= MOST_PAIRS_WRITTEN)
            text =
                print_within_limits(result, form, form.samples == SAMPLES_OF_NONE ? error : NULL);
    }
    return text ? file_write(path, text, strlen(text), error)
                : fail_within(error,
                              "%s: this run is too large for one file; split its gate: ", path);
}

bool result_file_write(const Result *result, const char *path, GError **error)
{
    return write_fitting(result, (Form){.small = false}, path, error);
}

bool result_file_write_small(const Result *result, const char *path, GError **error)
{
    return write_fitting(result, (Form){.small = true}, path, error);
}
