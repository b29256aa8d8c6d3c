/* Every field of every record is filled from its table, so one that is added is tested too. */
#include "store/batch.h"
#include "store/result_file.h"
#include "tests/unit/test.h"
#include "util/list.h"
#include "util/own.h"

#include <math.h>

static void fill(const RecordType *type, void *record, int *serial);

static void fill_field(const Field *field, void *slot, int *serial)
{
    int number = ++*serial;
    g_autofree char *text = g_strdup_printf("%04x", number); /* will do as a commit too */
    switch (field->type) {
    case FIELD_TEXT:
        *(char **)slot = g_strdup(text);
        break;
    case FIELD_FLAG:
        *(bool *)slot = true;
        break;
    case FIELD_INTEGER:
    case FIELD_TIME:
        *(gint64 *)slot = G_MAXUINT32 + (gint64)number;
        break;
    case FIELD_NUMBER:
        *(double *)slot = 1e-9 / number;
        break;
    case FIELD_CHOICE:
        /* The last word, since that is where one is added. */
        *(int *)slot = (int)g_strv_length((GStrv)field->choices) - 1;
        break;
    case FIELD_TEXTS:
        strv_add(slot, text);
        break;
    case FIELD_NUMBERS:
        g_array_append_vals(*(GArray **)slot, (double[]){0.1 + 0.2, NAN, -number}, 3);
        break;
    case FIELD_CHOICES:
        g_array_append_vals(*(GArray **)slot, (int[]){1, 0, 1}, 3);
        break;
    case FIELD_FACTS:
        facts_set(*(Facts **)slot, text, "'); DROP TABLE run; -- \"µ\"\n");
        break;
    case FIELD_RECORD:
        fill(field->record, slot, serial);
        break;
    case FIELD_RECORDS:
        for (int i = 0; i < 2; i++)
            fill(field->record, record_append(*(GPtrArray **)slot, field->record), serial);
        break;
    }
}

static void fill(const RecordType *type, void *record, int *serial)
{
    for (const Field *field = type->fields; field->name; field++)
        fill_field(field, G_STRUCT_MEMBER_P(record, field->offset), serial);
}

static Result *full_result(guint comparisons)
{
    int serial = 0;
    Result *result = record_new(&result_type);
    fill(&result_type, result, &serial);
    g_ptr_array_set_size(result->comparisons, (int)comparisons);
    result_conclude(result);
    return result;
}

static char *printed(const Result *result)
{
    g_autoptr(cJSON) object = record_write(&result_type, result, cJSON_CreateObject());
    return cJSON_Print(object);
}

static void assert_same(const Result *copy, const Result *original, const GError *error)
{
    g_assert_no_error(error);
    g_autofree char *actual = printed(copy);
    g_autofree char *expected = printed(original);
    g_assert_cmpstr(actual, ==, expected);
}

static bool save(Store *store, const Result *result, GError **error)
{
    bool added;
    return store_begin(store, error) && store_add_run(store, result, &added, error) &&
           store_commit(store, error);
}

static void the_database_keeps_every_field(void)
{
    g_autofree char *folder = own_temporary(NULL);
    g_autofree char *path = g_build_filename(folder, "results.db", NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(Result) original = full_result(2);
    g_autoptr(Store) store = store_open(path, STORE_WRITE, NULL, &error);
    g_assert_true(store && save(store, original, &error));
    g_autoptr(Result) copy = store_load(store, original->id, &error);
    assert_same(copy, original, error);
    own_remove(folder, NULL);
}

static void a_result_file_keeps_every_field(void)
{
    g_autofree char *folder = own_temporary(NULL);
    g_autofree char *path = g_build_filename(folder, "result.json", NULL);
    for (guint comparisons = 1; comparisons <= 2; comparisons++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Result) original = full_result(comparisons);
        g_assert_true(result_file_write(original, path, &error));
        g_autoptr(Result) copy = result_file_read(path, &error);
        assert_same(copy, original, error);
    }
    own_remove(folder, NULL);
}

static void failing_metrics_are_the_last_to_lose_their_samples(void)
{
    g_autofree char *folder = own_temporary(NULL);
    g_autofree char *path = g_build_filename(folder, "result.json", NULL);
    for (guint swollen = 0; swollen < 2; swollen++) {
        g_autoptr(Result) result = full_result(1);
        const GPtrArray *metrics = ((Comparison *)result->comparisons->pdata[0])->metrics;
        ((Metric *)metrics->pdata[0])->verdict = VERDICT_UNCHANGED;
        ((Metric *)metrics->pdata[1])->verdict = VERDICT_REGRESSION;
        result_conclude(result);
        for (int pair = 0; pair < JSON_MOST_VALUES / 3; pair++)
            metric_add_pair(metrics->pdata[swollen], 1, 2, SIDE_BASE);
        g_assert_true(result_file_write(result, path, NULL));

        g_autoptr(Result) copy = result_file_read(path, NULL);
        const Comparison *read = copy->comparisons->pdata[0];
        g_assert_cmpuint(metric_count(read->metrics->pdata[0], SIDE_HEAD), ==, 0);
        g_assert_cmpuint(((Metric *)read->metrics->pdata[1])->samples.first->len, ==,
                         swollen ? 0 : 3);
        g_assert_true(g_str_has_suffix(((Finding *)read->findings->pdata[2])->message,
                                       swollen ? "samples of 2 metrics" : "samples of 1 metric"));
    }
    own_remove(folder, NULL);
}

static void what_no_file_can_hold_is_not_written_but_is_stored(void)
{
    g_autofree char *folder = own_temporary(NULL);
    g_autofree char *path = g_build_filename(folder, "result", NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(Result) original = full_result(1);
    for (int i = 0; i < 1100; i++) {
        g_autofree char *name = g_strdup_printf("old %d", i);
        facts_append(original->aliases, name, "new");
    }
    g_assert_false(result_file_write(original, path, &error));
    g_assert_nonnull(strstr(error->message, "too large for one file"));
    g_assert_false(g_file_test(path, G_FILE_TEST_EXISTS));

    g_clear_error(&error);
    g_autoptr(Store) store = store_open(path, STORE_WRITE, NULL, &error);
    g_assert_true(store && save(store, original, &error));
    g_autoptr(Result) copy = store_load(store, original->id, &error);
    assert_same(copy, original, error);
    own_remove(folder, NULL);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(the_database_keeps_every_field);
    ADD_TEST(a_result_file_keeps_every_field);
    ADD_TEST(failing_metrics_are_the_last_to_lose_their_samples);
    ADD_TEST(what_no_file_can_hold_is_not_written_but_is_stored);
    return g_test_run();
}
