#include "store/result_json.h"

#include "util/list.h"
#include "util/text.h"

#include <math.h>

#define NO_ROOM "the result file has no room for the samples of"

/* Upper bounds on printed text: a number with its comma, and what surrounds a member's name. */
#define NUMBER_BYTES sizeof "-1.2345678901234567e-308, "
#define MEMBER_BYTES sizeof "\t\t\t\t\t\t\"\":\tfalse,\n"
#define PAIR_BYTES (2 * NUMBER_BYTES + sizeof "\"base\", ")
#define PAIR_VALUES 3

typedef struct {
    size_t bytes, values;
} Size;

/* json_check_size counts values by their punctuation, even inside text. */
static void size_add_text(Size *size, const char *text)
{
    size->bytes += sizeof "\"\", ";
    for (; text && *text; text++) {
        size->bytes += (guchar)*text < ' ' || strchr("\"\\", *text) ? strlen("\\u0000") : 1;
        size->values += strchr(",[{", *text) != NULL;
    }
}

static void size_add_member(Size *size, const char *name)
{
    size->bytes += MEMBER_BYTES + strlen(name);
    size->values++;
}

/* Leaves out the lists of numbers and of choices, which are the samples. */
static void size_add_record(Size *size, const RecordType *type, const void *record)
{
    size_add_member(size, "");
    for (const Field *field = type->fields; field->name; field++) {
        const void *slot = G_STRUCT_MEMBER_P(record, field->offset);
        size_add_member(size, field->name);
        size->values += field->type >= FIELD_TEXTS; /* its opening bracket */
        if (field->type == FIELD_TEXT) {
            size_add_text(size, *(char *const *)slot);
        } else if (field->type == FIELD_TEXTS) {
            FOR_EACH_TEXT (text, *(const GStrv *)slot) {
                size_add_member(size, "");
                size_add_text(size, text);
            }
        } else if (field->type == FIELD_FACTS) {
            FOR_EACH (const Fact, fact, *(Facts *const *)slot) {
                size_add_member(size, "");
                size_add_text(size, fact->name);
                size_add_text(size, fact->value);
            }
        } else if (field->type == FIELD_RECORDS) {
            FOR_EACH (const void, item, *(GPtrArray *const *)slot)
                size_add_record(size, field->record, item);
        } else if (field->type == FIELD_RECORD) {
            size_add_record(size, field->record, slot);
        } else if (field->type != FIELD_NUMBER || isfinite(*(const double *)slot)) {
            size->bytes += NUMBER_BYTES;
        }
    }
}

size_t result_json_room(const Result *result, size_t most_bytes, size_t most_values)
{
    Size size = {0};
    size_add_record(&size, &result_type, result);
    for (guint i = 0; i < result->comparisons->len; i++)
        size_add_record(&size, &finding_type, &(Finding){.message = NO_ROOM " 4294967295 metrics"});
    return MIN((most_bytes - MIN(most_bytes, size.bytes)) / PAIR_BYTES,
               (most_values - MIN(most_values, size.values)) / PAIR_VALUES);
}

/* How many more pairs of samples may be written: of metrics that fail the run, and of others. */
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
        g_autofree char *note = g_strdup_printf(NO_ROOM " %u metric%s", bare, plural(bare));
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

void result_json_drop_blanks(cJSON *object)
{
    for (cJSON *member = object->child, *next; member; member = next) {
        next = member->next;
        if (cJSON_IsNull(member) || cJSON_IsFalse(member) ||
            ((cJSON_IsObject(member) || cJSON_IsArray(member)) && !member->child))
            cJSON_Delete(cJSON_DetachItemViaPointer(object, member));
    }
}
