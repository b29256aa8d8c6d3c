#include "runner/git/diff.h"
#include "tests/unit/test.h"

#include <git2.h>

static void a_line_keeps_its_former_number_unless_it_is_new(void)
{
    static const struct {
        const char *after;
        guint former[6]; /* of each of its lines */
    } cases[] = {
        {"a\nb\nc\nd\n", {1, 2, 3, 4}},
        {"x\ny\na\nb\nc\nd\n", {0, 0, 1, 2, 3, 4}},
        {"b\nd\n", {2, 4}},
        {"a\nx\ny\nc\nd\nz\n", {1, 0, 0, 3, 4, 0}},
        {"x\nb\ny\nd\n", {0, 2, 0, 4}},
        {"  a\r\nx\nb", {1, 0, 2}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *trimmed = g_strchomp(g_strdup(cases[i].after));
        g_auto(GStrv) lines = g_strsplit(trimmed, "\n", -1);
        for (guint line = 1; lines[line - 1]; line++)
            g_assert_cmpuint(diff_former_line("a\nb\nc\nd\n", cases[i].after, line), ==,
                             cases[i].former[line - 1]);
    }
    g_assert_cmpuint(diff_former_line("", "a\n", 1), ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    git_libgit2_init();
    ADD_TEST(a_line_keeps_its_former_number_unless_it_is_new);
    return g_test_run();
}
