#include "util/timestamp.h"

#include "tests/unit/test.h"
#include "util/list.h"

static void one_moment_has_many_spellings(void)
{
    static const char *const spellings[] = {"1780219800",
                                            "1780219800.4",
                                            "1780219800000",
                                            "2026-05-31T09:30:00Z",
                                            "2026-05-31T09:30",
                                            "2026-05-31 9:30",
                                            "2026/05/31 09:30:00",
                                            "2026-05-31 11:30:00 +0200",
                                            "2026-05-31T04:30:00.250-05:00",
                                            "2026-05-31 09:30:00 UTC",
                                            NULL};
    FOR_EACH_TEXT (spelling, spellings) {
        gint64 seconds = 0;
        g_assert_true(timestamp_parse(spelling, &seconds, NULL));
        g_autofree char *text = timestamp_format(seconds, TIMESTAMP_ISO);
        g_assert_cmpstr(text, ==, "2026-05-31T09:30:00Z");
    }
}

static void what_is_ambiguous_or_impossible_is_refused(void)
{
    static const char *const spellings[] = {
        "",     "01/02/2026", "31.05.2026", "2026-02-30", "2026-05-31 09:30 CET",
        "1e99", "-5",         "nan",        NULL};
    FOR_EACH_TEXT (spelling, spellings) {
        gint64 seconds;
        g_assert_false(timestamp_parse(spelling, &seconds, NULL));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(one_moment_has_many_spellings);
    ADD_TEST(what_is_ambiguous_or_impossible_is_refused);
    return g_test_run();
}
