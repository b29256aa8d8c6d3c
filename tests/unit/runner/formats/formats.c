/* Properties of the readers, on seeded random input. */
#include "runner/formats/formats.h"
#include "gate/model/cases.h"
#include "tests/unit/test.h"
#include "util/list.h"

#include <math.h>

#define ROUNDS 40
#define CASES 12

/* How a format writes case number CASE, which took TIME nanoseconds. */
typedef struct {
    const char *format, *before, *row, *between, *after;
    bool repeats;
} Writer;

static const Writer writers[] = {
    {"json", "[", "{\"name\": \"cCASE\", \"value\": TIME, \"unit\": \"ns\"}", ",\n", "]"},
    {"bencher", "{", "\"cCASE\": {\"latency\": {\"value\": TIME}}", ",", "}"},
    {"google-benchmark", "{\"benchmarks\": [",
     "{\"name\": \"cCASE\", \"real_time\": TIME, \"time_unit\": \"ns\", \"n\": NaN}", ",", "]}",
     true},
    {"pytest-benchmark", "{\"benchmarks\": [",
     "{\"fullname\": \"cCASE\", \"stats\": {\"median\": TIMEe-9}}", ",", "]}", true},
    {"hyperfine", "{\"results\": [", "{\"command\": \"/CASE/app\", \"median\": TIMEe-9}", ",",
     "]}"},
    {"nvbench", "{\"meta\": {\"version\": {\"json\": {\"major\": 1}}}, \"benchmarks\": [",
     "{\"name\": \"c\", \"states\": [{\"device\": CASE, \"summaries\": [{\"tag\": "
     "\"nv/cold/time/gpu/mean\", \"data\": [{\"name\": \"value\", \"value\": \"TIMEe-9\"}]}]}]}",
     ",", "]}", true},
    {"flashinfer", "routine,novelty,median_time\n", "c,CASE,TIMEe-6", "\n", "", true},
    {"llama-bench", "",
     "{\"model_type\": \"c\", \"n_gen\": 1, \"novelty\": CASE, \"avg_ns\": TIME}", "\n", "", true},
    {"go", "", "pkg: pCASE\nBenchmarkC-8 100 TIME ns/op", "\n", "", true},
    {"cargo", "", "test cCASE ... bench: TIME ns/iter (+/- 1)", "\n", ""},
    {"catch2", "<Catch>",
     "<BenchmarkResults name=\"cCASE\"><mean value=\"TIME\"/></BenchmarkResults>", "\n",
     "</Catch>"},
};

static void replace_number(GString *text, const char *word, int number)
{
    g_autofree char *digits = g_strdup_printf("%d", number);
    g_string_replace(text, word, digits, 0);
}

/* Case i takes 1000 (i + 1) ns, with a repetition on either side where the format has those. */
static GString *write_shuffled(const Writer *writer, GRand *random)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < CASES; i++) {
        for (int side = -writer->repeats; side <= writer->repeats; side++) {
            GString *row = g_string_new(writer->row);
            replace_number(row, "CASE", i);
            replace_number(row, "TIME", 1000 * (i + 1) + side * g_rand_int_range(random, 1, 999));
            int place = g_rand_int_range(random, 0, (int)rows->len + 1);
            g_ptr_array_insert(rows, place, g_string_free(row, FALSE));
        }
    }
    g_autofree char *joined = list_join(rows, writer->between);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s%s%s\n", writer->before, joined, writer->after);
    return text;
}

static Readings *read_text(const char *format, const GString *text, GError **error)
{
    Readings *readings = record_list_new();
    g_autoptr(Facts) remarks = facts_new();
    format_read(format_find(format, NULL), &(HarnessOutput){text->str, text->len}, readings,
                remarks, error);
    return readings;
}

static void any_order_of_rows_gives_each_case_one_id_and_its_median(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < G_N_ELEMENTS(writers); i++) {
        g_autoptr(Facts) seen = facts_new();
        for (int round = 0; round < ROUNDS; round++) {
            g_autoptr(GString) text = write_shuffled(&writers[i], random);
            g_autoptr(Readings) readings = read_text(writers[i].format, text, NULL);
            g_assert_cmpuint(readings->len, ==, CASES);
            FOR_EACH (const Reading, reading, readings) {
                g_autofree char *id = reading_id(reading, NULL);
                g_autofree char *time = g_strdup_printf("%.0f", reading->value * 1e9);
                g_assert_true(g_str_has_suffix(time, "000"));
                if (round == 0)
                    facts_set(seen, id, time);
                g_assert_cmpstr(facts_get(seen, id), ==, time);
            }
        }
        g_assert_cmpuint(seen->len, ==, CASES);
    }
}

static void a_document_that_is_cut_short_is_never_read_in_part(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (size_t i = 0; i < G_N_ELEMENTS(writers); i++) {
        for (int round = 0; round < ROUNDS && *writers[i].after; round++) {
            g_autoptr(GString) text = write_shuffled(&writers[i], random);
            g_string_truncate(text, g_rand_int_range(random, 0, (int)text->len - 1));
            g_autoptr(GError) error = NULL;
            g_autoptr(Readings) readings = read_text(writers[i].format, text, &error);
            g_assert_nonnull(error);
            g_assert_cmpuint(readings->len, ==, 0);
        }
    }
}

static void damaged_output_gives_finite_values_or_an_error(void)
{
    static const char bytes[] = "\"\n ,:[]{}<>/0-e.\\\xFF";
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (size_t i = 0; i < G_N_ELEMENTS(writers); i++) {
        for (int round = 0; round < 5 * ROUNDS; round++) {
            g_autoptr(GString) text = write_shuffled(&writers[i], random);
            for (int hits = g_rand_int_range(random, 1, 4); hits > 0; hits--) {
                int place = g_rand_int_range(random, 0, (int)text->len);
                text->str[place] = bytes[g_rand_int_range(random, 0, sizeof bytes)];
            }
            g_autoptr(GError) error = NULL;
            g_autoptr(Readings) readings = read_text(writers[i].format, text, &error);
            g_assert_true((readings->len == 0) == (error != NULL));
            FOR_EACH (const Reading, reading, readings)
                g_assert_true(isfinite(reading->value));
        }
    }
}

/* Case i has m = i and takes i + 1 ms. Every other column is there or not at random. */
static Readings *read_some_version(GRand *random)
{
    static const char *const columns[] = {"case_tag", "eps", "k", "backend", "novelty"};
    g_autoptr(GString) text = g_string_new("routine,m,median_time");
    g_autoptr(GString) cells = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        if (g_rand_boolean(random)) {
            g_string_append_printf(text, ",%s", columns[i]);
            g_string_append(cells, ",7");
        }
    }
    for (int i = 0; i < CASES; i++)
        g_string_append_printf(text, "\nc,%d,%d%s", i, i + 1, cells->str);
    return read_text("flashinfer", text, NULL);
}

static void cases_align_whichever_columns_each_side_has(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(Readings) base = read_some_version(random), head = read_some_version(random);
        cases_align(base, head, false);
        g_assert_cmpuint(base->len, ==, CASES);
        for (guint i = 0; i < CASES; i++) {
            const Reading *before = list_at(base, i), *after = list_at(head, i);
            g_assert_cmpstr(before->case_name, ==, after->case_name);
        }
    }
}

static bool aligns(const char *base_text, const char *head_text, bool rivals)
{
    g_autoptr(GString) base_bytes = g_string_new(base_text), head_bytes = g_string_new(head_text);
    g_autoptr(Readings) base = read_text("flashinfer", base_bytes, NULL);
    g_autoptr(Readings) head = read_text("flashinfer", head_bytes, NULL);
    cases_align(base, head, rivals);
    const Reading *first = base->pdata[0];
    FOR_EACH (const Reading, reading, head) {
        if (g_str_equal(reading->case_name, first->case_name))
            return true;
    }
    return false;
}

static void a_case_is_not_aligned_by_a_guess(void)
{
    const char *base = "routine,median_time,backend\na,1,x";
    g_assert_false(aligns(base, "routine,median_time,backend,m\na,1,x,1\na,1,x,2", false));
    g_assert_false(aligns(base, "routine,median_time,backend\na,1,y", false));
    g_assert_true(aligns(base, "routine,median_time,backend\na,1,y", true));
    g_assert_false(aligns(base, "routine,median_time,backend\nb,1,x", true));
}

static void a_case_is_not_aligned_onto_a_name_that_its_side_has(void)
{
    const char *base = "routine,median_time,use_cupti\na,1,1\na,2,";
    g_assert_false(aligns(base, "routine,median_time,use_cupti\na,1,1", false));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(any_order_of_rows_gives_each_case_one_id_and_its_median);
    ADD_TEST(a_document_that_is_cut_short_is_never_read_in_part);
    ADD_TEST(damaged_output_gives_finite_values_or_an_error);
    ADD_TEST(cases_align_whichever_columns_each_side_has);
    ADD_TEST(a_case_is_not_aligned_by_a_guess);
    ADD_TEST(a_case_is_not_aligned_onto_a_name_that_its_side_has);
    return g_test_run();
}
