/* The tracer's hold on a process's end, which needs no CUDA. */
#include "helpers/tracer/exits.c" // NOLINT(bugprone-suspicious-include): in no library but the tracer

#include "tests/unit/test.h"

#include <sys/wait.h>

static int channel[2];

static void do_nothing(void)
{
}

static void say_finished(void)
{
    g_assert_cmpint(write(channel[1], "f", 1), ==, 1);
}

/* The child's status, after checking that it finished exactly once. */
static int status_after(void (*before)(void), void (*end)(void))
{
    g_assert_cmpint(pipe(channel), ==, 0);
    pid_t child = fork();
    if (child == 0) {
        signal(SIGTERM, SIG_DFL);
        before();
        exits_watch(do_nothing, 0.01, say_finished);
        end();
        for (;;)
            pause();
    }
    int status;
    char said[2];
    close(channel[1]);
    g_assert_cmpint(waitpid(child, &status, 0), ==, child);
    g_assert_cmpint(read(channel[0], said, sizeof said), ==, 1);
    close(channel[0]);
    return status;
}

static void end_at_once(void)
{
    _exit(3);
}

static void end_by_signal(void)
{
    kill(getpid(), SIGTERM);
}

static void end_after_forked_children(void)
{
    void (*const endings[])(void) = {end_at_once, end_by_signal};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        if (fork() == 0)
            endings[i]();
        wait(NULL);
    }
    quick_exit(4);
}

static void leave(int number)
{
    _exit(number);
}

static void handle_signal(void)
{
    signal(SIGTERM, leave);
}

static void exit_without_handlers_finishes_and_keeps_its_status(void)
{
    g_assert_cmpint(status_after(do_nothing, end_at_once), ==, W_EXITCODE(3, 0));
}

static void a_fatal_signal_finishes_and_is_still_fatal(void)
{
    g_assert_cmpint(status_after(do_nothing, end_by_signal), ==, W_EXITCODE(0, SIGTERM));
}

static void the_programs_own_handler_is_left_alone(void)
{
    g_assert_cmpint(status_after(handle_signal, end_by_signal), ==, W_EXITCODE(SIGTERM, 0));
}

static void forked_children_end_without_finishing_for_their_parent(void)
{
    g_assert_cmpint(status_after(do_nothing, end_after_forked_children), ==, W_EXITCODE(4, 0));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(exit_without_handlers_finishes_and_keeps_its_status);
    ADD_TEST(a_fatal_signal_finishes_and_is_still_fatal);
    ADD_TEST(the_programs_own_handler_is_left_alone);
    ADD_TEST(forked_children_end_without_finishing_for_their_parent);
    return g_test_run();
}
