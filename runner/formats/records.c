/* Any CSV, JSON or JSON Lines, of which the config's `cases:` and `metrics:` name the fields.
 *
 * A record is a row, or an object that has a metric's field. It may stand alone or in a list, and
 * the list may be inside other objects. */
#include "runner/formats/readers.h"
#include "runner/formats/totals.h"
#include "util/list.h"
#include "util/quote.h"
#include "util/text.h"

#include <math.h>

#define MOST_FIELDS_NAMED 40
#define LARGEST_WHOLE 1e15

typedef struct {
    Sheet *sheet;
    const Benchmark *benchmark;
    guint records;
    bool unlabelled; /* a record without a label like "Total" has come */
    GStrv fields;  /* for an error: those of the first record or, until then, the largest object */
    GStrv present; /* the config's fields that some record has */
    GStrv valued;  /* the metrics for which some record has a value */
} Reader;

/* "a.b" is the member of that name if there is one, else `b` of `a`. A list's items are numbered
 * from 0. A name in another case of letters is taken only if there is no exact one. */
static const cJSON *look_up(const cJSON *value, const char *path)
{
    const cJSON *loosely = NULL;
    guint index = 0;
    FOR_EACH_JSON (member, value) {
        char number[16];
        if (!member->string)
            g_snprintf(number, sizeof number, "%u", index++);
        const char *name = member->string ? member->string : number;
        size_t length = strlen(name);
        if (g_str_equal(path, name))
            return member;
        if (!loosely && g_ascii_strncasecmp(path, name, length) == 0)
            loosely = !path[length]         ? member
                      : path[length] == '.' ? look_up(member, path + length + 1)
                                            : NULL;
    }
    return loosely;
}

static void list_fields(const cJSON *object, const char *prefix, GStrv *fields)
{
    FOR_EACH_JSON (member, object) {
        g_autofree char *path = g_strconcat(prefix, *prefix ? "." : "", member->string, NULL);
        if (cJSON_IsObject(member) && !*prefix)
            list_fields(member, path, fields);
        else if (!*fields || g_strv_length(*fields) < MOST_PARAMETERS)
            strv_add(fields, path);
    }
}

static void note_fields(Reader *reader, const cJSON *object, bool is_record)
{
    g_auto(GStrv) fields = NULL;
    if (reader->records == 0)
        list_fields(object, "", &fields);
    if (fields &&
        (is_record || !reader->fields || g_strv_length(fields) > g_strv_length(reader->fields))) {
        g_strfreev(reader->fields);
        reader->fields = g_steal_pointer(&fields);
    }
}

static const cJSON *take(Reader *reader, const cJSON *record, const char *field)
{
    const cJSON *value = field ? look_up(record, field) : NULL;
    if (value)
        strv_add_once(&reader->present, field);
    return value;
}

/* A spreadsheet may write 17,1 or 1,234.5. In 1,234 the comma could be either, so that is NaN. */
static double number_of(const cJSON *value)
{
    const char *text = cJSON_GetStringValue(value), *comma = text ? strchr(text, ',') : NULL;
    if (!comma)
        return scan_json_number(value);
    if (strpbrk(comma + 1, ",."))
        return scan_grouped_number(text);
    bool ambiguous = !isnan(scan_grouped_number(text)) && comma - text <= 3 + (*text == '-');
    g_autofree char *pointed = g_strdelimit(g_strdup(text), ",", '.');
    return ambiguous ? NAN : scan_number(pointed);
}

/* 4096.0, 4096,0 and 4.096E+03 are all the size 4096. */
static bool add_setting(Facts *settings, const char *name, const cJSON *value, GError **error)
{
    if (!cJSON_IsString(value))
        return parameters_add_json(settings, name, value, error);
    double number = strpbrk(value->valuestring, ".,") ? number_of(value) : NAN;
    g_autofree char *text = number == floor(number) && fabs(number) < LARGEST_WHOLE
                                ? g_strdup_printf("%.0f", number)
                                : g_strdup(value->valuestring);
    return parameters_add(settings, name, g_strstrip(text), error);
}

/* "model=m,batch=8". A field that is an object, as JMH's `params` is, stands for its members. */
static char *name_case(Reader *reader, char *const *fields, const cJSON *record, GError **error)
{
    g_autoptr(Facts) settings = facts_new();
    FOR_EACH_TEXT (field, fields) {
        const cJSON *value = take(reader, record, field);
        if (cJSON_IsObject(value)) {
            FOR_EACH_JSON (member, value) {
                if (!add_setting(settings, member->string, member, error))
                    return NULL;
            }
        } else if (!add_setting(settings, field, value, error)) {
            return NULL;
        }
    }
    return facts_join(settings, ",");
}

static bool is_blank(const cJSON *value)
{
    return !value || cJSON_IsNull(value) || (cJSON_IsString(value) && !*value->valuestring);
}

static bool is_record(const Reader *reader, const cJSON *object)
{
    FOR_EACH (const MetricSource, source, reader->benchmark->metrics) {
        if (source->field && look_up(object, source->field))
            return true;
    }
    return false;
}

/* What a spreadsheet calls its totals, in a column that `cases` does not list; else NULL. */
static const char *totals_label(const Reader *reader, const cJSON *record)
{
    FOR_EACH_TEXT (field, reader->benchmark->cases) {
        if (!is_blank(look_up(record, field)))
            return NULL;
    }
    const cJSON *label = record->child;
    while (label->next && is_blank(label))
        label = label->next;
    const char *text = cJSON_GetStringValue(label);
    return text && totals_named(text) ? text : NULL;
}

static bool begin_record(Reader *reader, const cJSON *record, GError **error)
{
    const Benchmark *benchmark = reader->benchmark;
    const char *label = totals_label(reader, record);
    reader->unlabelled |= !label;
    label = reader->unlabelled ? label : NULL;
    if (reader->records++ > 0 && strv_empty(benchmark->cases) && !benchmark->repeated && !label)
        return fail(error, "it has several records; list the fields that tell them apart under "
                           "`cases:`, or write `repeated: true` if they repeat one case");
    g_autofree char *name =
        label ? g_strdup(label) : name_case(reader, benchmark->cases, record, error);
    char *const *fields = benchmark->former_cases;
    g_autofree char *former = name && fields ? name_case(reader, fields, record, error) : NULL;
    if (!name || (fields && !former))
        return false;
    sheet_begin(reader->sheet,
                (Case){name, .origin = benchmark->repeated ? 0 : ORIGIN_UNIQUE, .former = former});
    return true;
}

static bool read_record(Reader *reader, const cJSON *record, GError **error)
{
    note_fields(reader, record, true);
    if (!begin_record(reader, record, error))
        return false;
    g_auto(GStrv) taken = NULL;
    FOR_EACH (const MetricSource, source, reader->benchmark->metrics) {
        const cJSON *value = take(reader, record, source->field);
        const cJSON *unit = take(reader, record, source->unit_field);
        if (is_blank(value) || strv_has(taken, source->name))
            continue;
        sheet_add_declared(reader->sheet, source, is_blank(unit) ? NULL : unit->valuestring,
                           cJSON_GetStringValue(value), number_of(value));
        strv_add(&taken, source->name);
        strv_add_once(&reader->valued, source->name);
    }
    return true;
}

/* A record is a whole document or an item of a list. A member of an object is never one. */
static bool read_value(Reader *reader, const cJSON *value, bool may_be_record, GError **error)
{
    if (may_be_record && cJSON_IsObject(value)) {
        if (is_record(reader, value))
            return read_record(reader, value, error);
        note_fields(reader, value, false);
    }
    FOR_EACH_JSON (part, value) {
        if (!sheet_full(reader->sheet) && !read_value(reader, part, cJSON_IsArray(value), error))
            return false;
    }
    return true;
}

static bool read_document(const cJSON *document, void *reader, GError **error)
{
    return read_value(reader, document, true, error);
}

static bool read_row(const cJSON *row, void *data, GError **error)
{
    Reader *reader = data;
    FOR_EACH (const MetricSource, source, reader->benchmark->metrics) {
        guint count = 0;
        FOR_EACH_JSON (cell, row)
            count += g_strcmp0(cell->string, source->field) == 0;
        if (count > 1)
            return fail(error, "%u columns are called `%s`; rename all but one", count,
                        source->field);
    }
    return read_record(reader, row, error);
}

static bool fail_missing(const Reader *reader, const char *field, GError **error)
{
    if (reader->records == 0 && strv_has(reader->fields, field))
        return fail(error, "it has no rows below its header");
    g_auto(GStrv) shown = NULL;
    FOR_EACH_TEXT (name, reader->fields) {
        g_autofree char *shortened = quote_words(name);
        strv_add(&shown, shortened);
    }
    g_autofree char *all = strv_summary(shown, MOST_FIELDS_NAMED);
    const char *nearest = shown ? text_nearest(field, (const char *const *)shown) : NULL;
    g_autofree char *hint = nearest ? g_strdup_printf(" (did you mean `%s`?)", nearest) : NULL;
    return fail(error, "no record has the field `%s`%s\nthere are %s", field, hint ? hint : "",
                all);
}

static bool check_metric(const Reader *reader, const MetricSource *source, GError **error)
{
    bool has_field = strv_has(reader->present, source->field);
    if (has_field && source->unit_field && !strv_has(reader->present, source->unit_field))
        return fail_missing(reader, source->unit_field, error);
    if (strv_has(reader->valued, source->name) ||
        !metric_source_expected(source, sheet_output(reader->sheet)->side))
        return true;
    return has_field ? fail(error, "the field `%s` is empty in every record", source->field)
                     : fail_missing(reader, source->field, error);
}

static bool check_fields(const Reader *reader, GError **error)
{
    FOR_EACH (const MetricSource, source, reader->benchmark->metrics) {
        if (source->field && !check_metric(reader, source, error))
            return false;
    }
    FOR_EACH_TEXT (field, reader->benchmark->cases) {
        if (!strv_has(reader->present, field))
            return fail_missing(reader, field, error);
    }
    return true;
}

static bool read_table(Reader *reader, char *text, GError **error)
{
    g_auto(GStrv) wanted = g_strdupv(reader->benchmark->cases);
    FOR_EACH (const MetricSource, source, reader->benchmark->metrics) {
        if (source->field)
            strv_add(&wanted, source->field);
    }
    if (!reader->fields) /* in case no line is found to be the header */
        reader->fields = scan_first_row(text);
    return scan_table(text, wanted, read_row, reader, reader->sheet, error);
}

bool read_records(char *text, Sheet *sheet, GError **error)
{
    Reader reader = {sheet, sheet_output(sheet)->benchmark};
    if (!reader.benchmark || !benchmark_reads(reader.benchmark, READS_FIELD))
        return fail(error, "the format `records` needs a benchmark whose `metrics:` name its "
                           "fields; give --benchmark");
    bool fine = scan_json(text, read_document, &reader, sheet, error) &&
                (reader.records > 0 || read_table(&reader, text, error)) &&
                (!reader.fields || check_fields(&reader, error));
    g_strfreev(reader.fields);
    g_strfreev(reader.present);
    g_strfreev(reader.valued);
    return fine;
}
