#include "gate/kernels/case_notes.h"

#include "gate/kernels/match.h"
#include "gate/model/cases.h"
#include "tests/unit/test.h"

static Metric *add_case(GPtrArray *metrics, bool causal)
{
    Metric *time = record_append(metrics, &metric_type);
    time->case_name = g_intern_string(causal ? "attend/N=8,causal=True" : "attend/N=8");
    time->id = g_strdup_printf("b/%s:" MEASURE_CASE, time->case_name);
    time->source = SOURCE_HARNESS;
    time->timer = g_strdup(TIMER_CASE);
    facts_set(time->facts[SIDE_HEAD], CASE_FAMILY, "attend");
    facts_set(time->facts[SIDE_HEAD], "N", "8");
    if (causal)
        facts_set(time->facts[SIDE_HEAD], "causal", "True");
    return time;
}

static void a_parameter_that_some_cases_lack_is_in_the_label_in_any_order(void)
{
    for (int first = 0; first < 2; first++) {
        g_autoptr(GPtrArray) metrics = record_list_new();
        const Metric *by_causal[2];
        by_causal[first] = add_case(metrics, first);
        by_causal[!first] = add_case(metrics, !first);
        cases_annotate(metrics, "b");
        g_assert_cmpstr(by_causal[true]->label, ==, "b/causal=True:time");
        g_assert_cmpstr(by_causal[false]->label, ==, "b/attend:time");
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(a_parameter_that_some_cases_lack_is_in_the_label_in_any_order);
    return g_test_run();
}
