#include "util/text.h"

#include "tests/unit/test.h"

static void decoding_drops_what_is_not_text(void)
{
    const char bytes[] = "\xEF\xBB\xBF\033[1;32ma\033[0m\r\nb\xff\rc\033[";
    assert_text(text_decode(bytes, strlen(bytes)), "a\nb\xEF\xBF\xBD\nc");
}

static void an_inert_line_is_no_command_and_holds_no_secret(void)
{
    text_add_secret("hunter2");
    assert_text(text_inert(" \t::error::x"), "  : :error::x");
    assert_text(text_inert("a ###[group]b\n\033[2J"), "a ## #[group]b  [2J");
    assert_text(text_inert("std::sort hunter2"), "std::sort ***");
}

static void paths_match_as_people_expect(void)
{
    char *patterns[] = {"*.md", "LICENSE*", "docs", "src/**/*.h", NULL};
    g_assert_true(path_matches(patterns, "a/b/README.md"));
    g_assert_true(path_matches(patterns, "vendor/LICENSE.txt"));
    g_assert_true(path_matches(patterns, "docs/a/b.png"));
    g_assert_true(path_matches(patterns, "src/a.h"));
    g_assert_false(path_matches(patterns, "docs.c"));
    g_assert_false(path_matches(patterns, "notes.md/main.c"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(decoding_drops_what_is_not_text);
    ADD_TEST(an_inert_line_is_no_command_and_holds_no_secret);
    ADD_TEST(paths_match_as_people_expect);
    return g_test_run();
}
