#include "util/quote.h"

#include "tests/unit/test.h"
#include "util/secrets.h"

static void a_tail_is_whole_lines(void)
{
    assert_text(quote_tail("1\n2\n3\n\n", 7, 2), "2\n3");
    assert_text(quote_tail("", 0, 2), "");
}

static void a_quoted_line_stands_alone_and_holds_no_secret(void)
{
    secrets_note_value("hunter2");
    assert_text(quote_line("one\r\n\033[1mtwo hunter2\033[0m \nthree", 10), "two ***");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(a_tail_is_whole_lines);
    ADD_TEST(a_quoted_line_stands_alone_and_holds_no_secret);
    return g_test_run();
}
