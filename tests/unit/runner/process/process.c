#include "runner/process/process.h"

#include "runner/process/cancel.h"
#include "runner/process/shell.h"
#include "tests/unit/test.h"

#include <fcntl.h>
#include <unistd.h>

static char *const env[] = {"PATH=/usr/bin:/bin", "n=128", "two=a b", NULL};

static void plain_commands_are_split_as_a_shell_would(void)
{
    static const char *const cases[][2] = {
        {"app --tokens $n -x=${n}k\n", "app|--tokens|128|-x=128k"},
        {"app  'a $n; b' \"$two\" '' é", "app|a $n; b|a b||é"},
        {"app a'b c'd", "app|ab cd"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(GStrv) words = shell_split(cases[i][0], env);
        g_autofree char *joined = g_strjoinv("|", words);
        g_assert_cmpstr(joined, ==, cases[i][1]);
    }
}

static void anything_more_takes_a_shell(void)
{
    static const char *const commands[] = {"a | b", "a > b",     "a; b",     "a *.c",     "a\nb",
                                           "A=1 a", "a $two",    "a $unset", "a ${n:-1}", "a ~",
                                           "a 'b",  "a \"`b`\"", "a $(b)",   "a # b",     "a \\b"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        g_assert_null(shell_split(commands[i], env));
}

static void a_failure_anywhere_in_a_script_fails_it(void)
{
    static const struct {
        const char *command;
        bool succeeds;
    } cases[] = {
        {"false\ntrue", false},        {"false | cat", false},  {"(false; true)", false},
        {"no-such-program", false},    {"exit 3", false},       {"yes | head -1", true},
        {"yes | head -1; true", true}, {"false || true", true}, {"cd /", true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Process process = {.command = cases[i].command, .env = env};
        g_assert_cmpint(process_run(&process, NULL, NULL), ==, cases[i].succeeds);
    }
}

static void a_child_does_not_inherit_our_peak_memory(void)
{
    g_autofree char *ballast = g_strnfill(64 << 20, 'x');
    g_auto(Outcome) outcome = {0};
    g_assert_true(process_run(&(Process){.command = "/bin/true", .env = env}, &outcome, NULL));
    g_assert_cmpfloat(outcome.memory, >, 0);
    g_assert_cmpfloat(outcome.memory, <, 3e6);
    g_assert_cmpint(ballast[0], ==, 'x');
}

static void only_the_end_of_a_flood_is_kept(void)
{
    g_auto(Outcome) outcome = {0};
    Process process = {.command = "head -c 70000000 /dev/zero; echo end", .env = env};
    g_assert_true(process_run(&process, &outcome, NULL));
    g_assert_true(outcome.truncated);
    g_assert_cmpuint(outcome.out->len, <=, CAPTURE_LIMIT);
    g_assert_cmpstr(outcome.out->str + outcome.out->len - 4, ==, "end\n");
}

static void a_child_inherits_no_stray_descriptor(void)
{
    int stray = fcntl(STDERR_FILENO, F_DUPFD, 77);
    g_auto(Outcome) outcome = {0};
    g_assert_true(
        process_run(&(Process){.command = "ls /proc/self/fd", .env = env}, &outcome, NULL));
    g_assert_cmpstr(outcome.out->str, ==, "0\n1\n2\n3\n"); /* the last is the listing's own */
    g_assert_cmpint(close(stray), ==, 0);
}

static void a_pause_is_not_cut_to_whole_milliseconds(void)
{
    for (int i = 0; i < 20; i++) {
        gint64 began = g_get_monotonic_time();
        g_assert_true(cancel_sleep(900e-6, NULL));
        g_assert_cmpint(g_get_monotonic_time() - began, >=, 900);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(plain_commands_are_split_as_a_shell_would);
    ADD_TEST(anything_more_takes_a_shell);
    ADD_TEST(a_failure_anywhere_in_a_script_fails_it);
    ADD_TEST(a_child_does_not_inherit_our_peak_memory);
    ADD_TEST(only_the_end_of_a_flood_is_kept);
    ADD_TEST(a_child_inherits_no_stray_descriptor);
    ADD_TEST(a_pause_is_not_cut_to_whole_milliseconds);
    return g_test_run();
}
