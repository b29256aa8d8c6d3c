#include "runner/formats/sheet.h"

#include "gate/model/cases.h"
#include "gate/verdict/rules.h"
#include "gate/verdict/statistics.h"
#include "runner/formats/totals.h"
#include "util/list.h"
#include "util/quote.h"
#include "util/text.h"

#include <math.h>

/* Memory is counted as the text that is kept, plus a round figure for the structures around it. */
#define SHEET_LIMIT (512 * MEBIBYTE)
#define BYTES_PER_RECORD 300
#define BYTES_PER_PARAMETER 80

/* How many parameters a name may be extended by. */
#define MOST_EXTENSIONS 16

typedef struct {
    GString *name;
    Facts *parameters;
    guint origin, file;
    Readings *readings; /* without case names */
    const char *omission;
    char *reason;    /* the harness's own, for the omission */
    Facts *texts;    /* by measure: what stood where a number should; may be NULL */
    GString *former; /* may be NULL */
} Row;

struct Sheet {
    const HarnessOutput *output;
    GPtrArray *rows; /* of Row */
    size_t size;
    guint file, earlier_rows; /* the one being read, and the rows of those before it */
    Facts *remarks;
    bool passed_over;
};

static void row_free(void *data)
{
    Row *row = data;
    g_string_free(row->name, TRUE);
    g_ptr_array_unref(row->parameters);
    g_ptr_array_unref(row->readings);
    g_free(row->reason);
    g_clear_pointer(&row->texts, g_ptr_array_unref);
    if (row->former)
        g_string_free(row->former, TRUE);
    g_free(row);
}

Sheet *sheet_new(const HarnessOutput *output, Facts *remarks)
{
    Sheet *sheet = g_new0(Sheet, 1);
    sheet->output = output;
    sheet->remarks = remarks;
    sheet->rows = g_ptr_array_new_with_free_func(row_free);
    return sheet;
}

void sheet_free(Sheet *sheet)
{
    g_ptr_array_unref(sheet->rows);
    g_free(sheet);
}

const HarnessOutput *sheet_output(const Sheet *sheet)
{
    return sheet->output;
}

bool sheet_full(const Sheet *sheet)
{
    return sheet->size > SHEET_LIMIT;
}

/* A name or parameter with the side's folder written as ".", so that it is the same on both sides.
 * It is decoded again, since JSON's escapes can hide colour codes. */
static GString *tidied(const Sheet *sheet, const char *given)
{
    const char *root = sheet->output->root;
    g_autofree char *text = g_strstrip(text_decode(given, strlen(given)));
    if (!root || strlen(root) < 2 || !strstr(text, root))
        return g_string_new(text);
    g_auto(GStrv) parts = g_strsplit(text, root, 0); /* g_string_replace is quadratic */
    g_autofree char *joined = g_strjoinv(".", parts);
    return g_string_new(joined);
}

static void set_parameter(Sheet *sheet, Row *row, const char *name, const char *value)
{
    g_autoptr(GString) local = tidied(sheet, value);
    facts_set(row->parameters, name, local->str);
    sheet->size += BYTES_PER_PARAMETER + strlen(name) + local->len;
}

void sheet_begin(Sheet *sheet, Case given)
{
    if (sheet_full(sheet))
        return;
    Row *row = g_new(Row, 1);
    *row =
        (Row){tidied(sheet, given.name), facts_new(), given.origin, sheet->file, record_list_new()};
    row->former = given.former ? tidied(sheet, given.former) : NULL;
    g_ptr_array_add(sheet->rows, row);
    sheet->size += BYTES_PER_RECORD + row->name->len * (row->former ? 2 : 1);
    FOR_EACH (const Fact, parameter, given.parameters)
        set_parameter(sheet, row, parameter->name, parameter->value);
    if (row->parameters->len > 0 || given.family)
        set_parameter(sheet, row, CASE_FAMILY, given.family ? given.family : given.name);
}

static Row *current_row(const Sheet *sheet)
{
    return sheet->rows->pdata[sheet->rows->len - 1];
}

void sheet_add(Sheet *sheet, Measure measure, double value)
{
    if (sheet_full(sheet))
        return;
    Row *row = current_row(sheet);
    Reading *reading =
        readings_add(row->readings, SOURCE_HARNESS, NULL, measure.name, value, measure.unit);
    reading->role = measure.role;
    reading->timer = g_strdup(measure.timer);
    reading->rounding = measure.rounding;
    if (measure.mean > 0 && isfinite(measure.mean))
        reading->mean = unit_convert(unit_parse(measure.unit), measure.mean);
    if (measure.better != BETTER_UNKNOWN)
        reading->better = measure.better;
    sheet->size += BYTES_PER_RECORD + row->name->len + strlen(measure.name);
    if (measure.text && !isfinite(value)) {
        row->texts = row->texts ? row->texts : facts_new();
        facts_append(row->texts, reading->measure, measure.text);
    }
}

void sheet_add_declared(Sheet *sheet, const MetricSource *source, const char *unit,
                        const char *text, double value)
{
    unit = unit ? unit : source->unit;
    sheet_add(sheet,
              (Measure){source->name, unit ? unit : "", .better = source->better, .text = text},
              value);
}

bool sheet_omit(Sheet *sheet, const char *verb, const char *reason)
{
    if (sheet_full(sheet) || current_row(sheet)->omission)
        return true;
    current_row(sheet)->omission = verb;
    current_row(sheet)->reason = g_strdup(reason);
    return true;
}

void sheet_remark(Sheet *sheet, const char *words, const char *format, ...)
{
    g_autofree char *sentence = FORMATTED(format);
    g_autofree char *quoted = quote_words(words);
    facts_append(sheet->remarks, sentence, quoted);
}

void sheet_pass_over(Sheet *sheet, const char *line)
{
    if (!sheet->passed_over)
        sheet_remark(sheet, line, "some lines look like results, but could not be read");
    sheet->passed_over = true;
}

bool sheet_end_file(Sheet *sheet)
{
    const Benchmark *benchmark = sheet->output->benchmark;
    bool had_rows = sheet->rows->len > sheet->earlier_rows;
    sheet->earlier_rows = sheet->rows->len;
    sheet->file += !benchmark || !benchmark->repeated;
    return had_rows || sheet_full(sheet);
}

static char *row_name(const void *row)
{
    return g_strdup(((const Row *)row)->name->str);
}

static char *reading_measure(const void *reading)
{
    return g_strdup(((const Reading *)reading)->measure);
}

/* Among `found` and the parameters of `a` that differ in `b`, the first in the alphabet. */
static const char *first_difference(const Facts *a, const Facts *b, const char *found)
{
    FOR_EACH (const Fact, fact, a) {
        if ((!found || strcmp(fact->name, found) < 0) &&
            g_strcmp0(fact->value, facts_get(b, fact->name)) != 0)
            found = fact->name;
    }
    return found;
}

static const char *varying_parameter(const GPtrArray *rows)
{
    const Row *first = rows->pdata[0];
    const char *found = NULL;
    for (guint i = 1; i < rows->len; i++) {
        const Row *row = rows->pdata[i];
        found = first_difference(first->parameters, row->parameters, found);
        found = first_difference(row->parameters, first->parameters, found);
    }
    return found;
}

/* Rows that share a name get "/parameter=value" appended, for one parameter that differs among them
 * at a time, until the names differ or the parameters agree. */
static void extend_names(const GPtrArray *rows, guint extensions_left)
{
    g_autoptr(GPtrArray) groups = list_group(rows, row_name);
    FOR_EACH (const GPtrArray, namesakes, groups) {
        const char *parameter = extensions_left ? varying_parameter(namesakes) : NULL;
        if (!parameter)
            continue;
        FOR_EACH (Row, row, namesakes) {
            const char *value = facts_get(row->parameters, parameter);
            if (value)
                g_string_append_printf(row->name, "/%s=%s", parameter, value);
        }
        extend_names(namesakes, extensions_left - 1);
    }
}

static void swap_names(const GPtrArray *rows)
{
    FOR_EACH (Row, row, rows) {
        GString *name = row->name;
        row->name = row->former;
        row->former = name;
    }
}

/* A format gives all its rows a former name, or none. */
static void extend_both_names(const GPtrArray *rows)
{
    extend_names(rows, MOST_EXTENSIONS);
    if (rows->len == 0 || !((const Row *)rows->pdata[0])->former)
        return;
    swap_names(rows);
    extend_names(rows, MOST_EXTENSIONS);
    swap_names(rows);
}

/* Several rows of totals may have one label, so the later ones are numbered. */
static void ungate_totals(const GPtrArray *rows)
{
    g_autoptr(GHashTable) totals = totals_new();
    g_autoptr(GHashTable) labels = table_by_text(NULL);
    FOR_EACH (Row, row, rows) {
        if (!totals_take(totals, row->name->str, row->readings))
            continue;
        FOR_EACH (Reading, reading, row->readings)
            reading->role = reading->role == ROLE_TOTAL ? ROLE_SHOWN : reading->role;
        guint count = 1 + GPOINTER_TO_UINT(g_hash_table_lookup(labels, row->name->str));
        g_hash_table_insert(labels, g_strdup(row->name->str), GUINT_TO_POINTER(count));
        if (count > 1 && row->origin == ORIGIN_UNIQUE)
            g_string_append_printf(row->name, " %u", count);
    }
}

/* A copy of the first of one measure's repetitions, with their median and mean. The median is NaN
 * if any of them is not finite. */
static Reading *combine(const GPtrArray *repetitions, const char *case_name, GError **error)
{
    const Reading *first = repetitions->pdata[0];
    g_autofree double *values = g_new(double, repetitions->len);
    size_t finite = 0;
    FOR_EACH (const Reading, reading, repetitions) {
        if (isfinite(reading->value))
            values[finite++] = reading->value;
        if (!g_str_equal(reading->unit, first->unit)) {
            fail(error, "`%s:%s` is given both in `%s` and in `%s`", case_name, first->measure,
                 first->unit, reading->unit);
            return NULL;
        }
    }
    values_sort(values, finite);
    Reading *combined = record_copy(first);
    combined->case_name = *case_name ? g_strdup(case_name) : NULL;
    combined->value = finite == repetitions->len ? sorted_median(values, finite) : NAN;
    if (finite > 1)
        combined->mean = values_mean(values, finite);
    return combined;
}

/* The main value, then what is derived from it, then the rest as it came. */
static int by_role(const void *a, const void *b)
{
    return ((*(Reading *const *)a)->role == ROLE_SHOWN) -
           ((*(Reading *const *)b)->role == ROLE_SHOWN);
}

static GPtrArray *group_measures(const GPtrArray *rows)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    FOR_EACH (Row, row, rows)
        g_ptr_array_extend(all, row->readings, NULL, NULL);
    g_ptr_array_sort(all, by_role);
    return list_group(all, reading_measure);
}

static bool fail_no_number(const GPtrArray *rows, const Reading *reading, GError **error)
{
    const char *text = NULL;
    FOR_EACH (const Row, row, rows)
        text = text ? text : facts_get(row->texts, reading->measure);
    g_autofree char *id = reading_id(reading, NULL), *quoted = quote_words(text ? text : "");
    return fail(error,
                "`%s` is gated, but its value is NaN, infinite, missing, or not a number written "
                "like 1234.5%s%s",
                id, *quoted ? "\nit is: " : "", quoted);
}

/* Harnesses write -1 for a case that failed, and no time, size or rate is negative at all. */
static bool any_impossible(const GPtrArray *repetitions)
{
    FOR_EACH (const Reading, reading, repetitions) {
        if (reading->value == -1 ||
            (reading->value < 0 && unit_parse(reading->unit).better != BETTER_UNKNOWN))
            return true;
    }
    return false;
}

/* Adds a reading for each measure. One that is not finite is an error if it is gated, and is
 * otherwise dropped. */
static bool add_case(Sheet *sheet, const GPtrArray *rows, const GPtrArray *measures,
                     Readings *readings, GError **error)
{
    const HarnessOutput *output = sheet->output;
    const Row *first = rows->pdata[0];
    guint start = readings->len;
    FOR_EACH (const GPtrArray, repetitions, measures) {
        Reading *reading = combine(repetitions, first->name->str, error);
        if (!reading)
            return false;
        g_ptr_array_add(readings, reading);
        if (first->former && !g_string_equal(first->former, first->name))
            reading->former_case = g_strdup(first->former->str);
        g_autofree char *id = reading_id(reading, output->row);
        reading->optional = !rules_gate(output->rules, id, reading->role == ROLE_TOTAL);
        reading->mean = reading->optional ? 0 : reading->mean;
        if (!isfinite(reading->value) && !reading->optional)
            return fail_no_number(rows, reading, error);
        bool failed = !reading->optional && any_impossible(repetitions);
        if (failed)
            sheet_remark(sheet, "", "`%s` is negative, so it counts as failed", id);
        if (failed || !isfinite(reading->value))
            g_ptr_array_set_size(readings, (int)readings->len - 1);
    }
    if (readings->len > start)
        facts_merge(((Reading *)readings->pdata[start])->facts, first->parameters);
    return true;
}

static const Row *first_omitted(const GPtrArray *rows)
{
    FOR_EACH (const Row, row, rows) {
        if (row->omission)
            return row;
    }
    return NULL;
}

static bool are_one_case(const GPtrArray *rows, const GPtrArray *measures)
{
    const Row *first = rows->pdata[0];
    FOR_EACH (const Row, row, rows) {
        if (row->origin != first->origin || row->file != first->file)
            return false;
    }
    FOR_EACH (const GPtrArray, repetitions, measures) {
        if (repetitions->len > 1 && first->origin == ORIGIN_UNIQUE)
            return false;
    }
    return !varying_parameter(rows);
}

bool sheet_finish(Sheet *sheet, const char *remedy, Readings *readings, GError **error)
{
    if (sheet_full(sheet))
        return fail(error, "its cases take more than the limit of %zu MiB of memory",
                    SHEET_LIMIT / MEBIBYTE);
    ungate_totals(sheet->rows);
    extend_both_names(sheet->rows);
    g_autoptr(Readings) found = record_list_new();
    g_autoptr(GPtrArray) cases = list_group(sheet->rows, row_name);
    FOR_EACH (const GPtrArray, rows, cases) {
        g_autofree char *name = row_name(rows->pdata[0]);
        const Row *omitted = first_omitted(rows);
        g_autoptr(GPtrArray) measures = group_measures(rows);
        bool twins = !are_one_case(rows, measures);
        if (twins && !sheet->output->omits_twins)
            return fail(error, "two different cases are both called `%s`; %s", name, remedy);
        if (twins)
            sheet_remark(sheet, "", "`%s` is left out, since two different cases have that name",
                         name);
        else if (omitted)
            sheet_remark(sheet, omitted->reason ? omitted->reason : "", "`%s` %s", name,
                         omitted->omission);
        else if (measures->len == 0)
            sheet_remark(sheet, "", "`%s` has no value", name);
        else if (!add_case(sheet, rows, measures, found, error))
            return false;
    }
    if (cases->len == 0 || found->len > 0) {
        g_ptr_array_extend_and_steal(readings, g_steal_pointer(&found));
        return true;
    }
    const Fact *first = list_at(sheet->remarks, 0);
    return first ? fail(error, "no case has a result: %s\n%s", first->name, first->value)
                 : fail(error, "no case has a value that is a number");
}
