/* The walk against git's own answers, on a tangled history in which many commits share a second. */
#include "runner/git/repository.h"

#include "runner/process/cancel.h"
#include "runner/process/process.h"
#include "tests/unit/test.h"
#include "util/list.h"
#include "util/own.h"

#define COMMITS 120
#define PAIRS 25

static char *home;

static GStrv git(const char *format, ...) G_GNUC_PRINTF(1, 2);
static GStrv git(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *rest = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *command = g_strconcat("git ", rest, NULL);
    g_auto(Outcome) outcome = {0};
    g_autoptr(GError) error = NULL;
    process_run(&(Process){.command = command, .directory = home}, &outcome, &error);
    g_assert_no_error(error);
    return g_strsplit(g_strstrip(outcome.out->str), "\n", -1);
}

/* Commit N is branch cN, and has the message "N". The last is main. */
static void make_origin(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) stream = g_string_new(NULL);
    for (int n = 1; n <= COMMITS; n++) {
        g_string_append_printf(stream,
                               "commit refs/heads/c%d\nmark :%d\ncommitter t <t@t> %d +0000\n"
                               "data <<END\n%d\nEND\n",
                               n, n, 1000000 + n / 4, n);
        if (n > 1)
            g_string_append_printf(stream, "from :%d\n",
                                   g_rand_int_range(random, MAX(1, n - 4), n));
        if (n > 9 && g_rand_boolean(random))
            g_string_append_printf(stream, "merge :%d\n", g_rand_int_range(random, n - 9, n - 4));
    }
    g_autofree char *file = g_build_filename(home, "stream", NULL);
    g_assert_true(file_write(file, stream->str, stream->len, NULL));
    g_strfreev(git("init -q -b main origin && git -C origin fast-import --quiet < stream"));
    g_strfreev(git("-C origin branch main c%d", COMMITS));
    g_strfreev(git("clone -q --depth=1 --no-local origin tip"));
    g_strfreev(git("clone -q --depth=9 --no-local origin recent"));
}

static Repository *open_clone(const char *name, bool fetch)
{
    g_autofree char *folder = g_build_filename(home, name, NULL);
    g_autoptr(GError) error = NULL;
    Repository *repository = repository_open(folder, &error);
    g_assert_no_error(error);
    repository_allow_fetch(repository, fetch, NULL, NULL);
    return repository;
}

/* False if the repository declines to answer. */
static bool agrees_with_git(Repository *repository, const char *base, const char *head)
{
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) messages = repository_messages(repository, base, head, &error);
    if (!messages) {
        g_assert_nonnull(strstr(error->message, "git fetch --unshallow"));
        return false;
    }
    g_auto(GStrv) subjects = git("-C origin log --format=%%s %s..%s", base, head);
    g_assert_cmpuint(g_strv_length(messages), ==, g_strv_length(subjects));
    for (GStrv message = messages; *message; message++)
        g_assert_true(strv_has(subjects, g_strstrip(*message)));

    g_autofree char *fork = repository_fork_point(repository, base, head, &error);
    g_auto(GStrv) shared =
        git("-C origin rev-list --first-parent %s | grep -Fx \"$(git -C origin rev-list %s)\" || :",
            head, base);
    g_assert_no_error(error);
    g_assert_cmpstr(fork, ==, *shared);

    bool ancestor;
    g_assert_true(repository_is_ancestor(repository, head, base, &ancestor, &error));
    g_assert_cmpint(ancestor, ==, strv_empty(subjects));
    return true;
}

static guint answers(const char *clone, bool fetch, int among)
{
    g_auto(GStrv) commits = git("-C origin rev-list --all");
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    guint count = 0;
    for (int i = 0; i < PAIRS; i++) {
        g_autoptr(Repository) repository = open_clone(clone, fetch);
        const char *base = commits[g_rand_int_range(random, 0, among)];
        count += agrees_with_git(repository, base, commits[g_rand_int_range(random, 0, among)]);
    }
    return count;
}

static void a_whole_clone_answers_as_git_does(void)
{
    g_assert_cmpuint(answers("origin", false, COMMITS), ==, PAIRS);
}

static void a_depth_1_clone_fetches_what_it_needs_elsewhere(void)
{
    g_assert_cmpuint(answers("tip", true, COMMITS), ==, PAIRS);
    g_auto(GStrv) kept = git("-C tip rev-list --all");
    g_assert_cmpuint(g_strv_length(kept), ==, 1);
}

static void a_shallow_clone_is_right_or_declines(void)
{
    guint count = answers("recent", false, 40);
    g_assert_cmpuint(count, >, 0);
    g_assert_cmpuint(count, <, PAIRS);
}

static void merge_bases_are_found_by_deepening(void)
{
    g_auto(GStrv) commits = git("-C origin rev-list --all --not main");
    g_autoptr(Repository) repository = open_clone("tip", true);
    g_assert_cmpuint(g_strv_length(commits), >=, 10);
    for (int i = 0; i < 10; i++) {
        g_autoptr(GError) error = NULL;
        g_autofree char *shared = repository_merge_base(repository, "main", commits[i], &error);
        g_auto(GStrv) best = git("-C origin merge-base --all main %s", commits[i]);
        g_assert_no_error(error);
        g_assert_true(strv_has(best, shared));
    }
}

static void names_reach_past_the_end_of_a_clone(void)
{
    g_autoptr(Repository) repository = open_clone("tip", true);
    FOR_EACH_TEXT (name, ((const char *[]){"HEAD^", "HEAD~20", "c7", "c50~3^1", NULL})) {
        g_autoptr(Revision) revision = record_new(&revision_type);
        g_auto(GStrv) expected = git("-C origin rev-parse '%s' '%s^@'", name, name);
        g_assert_true(repository_resolve(repository, name, revision, NULL));
        g_assert_cmpstr(revision->commit, ==, expected[0]);
        g_assert_cmpstrv(revision->parents, expected + 1);
    }
}

static void a_failed_fetch_leaves_the_clones_branch_unless_it_was_cancelled(void)
{
    g_strfreev(git("clone -q origin orphan && git -C orphan remote set-url origin ../gone"));
    g_auto(GStrv) tip = git("-C orphan rev-parse main");
    g_autoptr(Repository) repository = open_clone("orphan", true);
    g_autofree char *shared = repository_merge_base(repository, "main", *tip, NULL);
    g_assert_cmpstr(shared, ==, *tip);

    g_autoptr(GError) error = NULL;
    cancel_set_deadline(0);
    while (cancel_sleep(1, NULL))
        continue;
    g_assert_null(repository_merge_base(repository, "main", *tip, &error));
    cancel_lift_deadline();
    g_assert_true(error_is(error, ERROR_CANCELLED));
}

static void remotes_have_web_pages(void)
{
    const char *cases[][2] = {
        {"https://example.invalid/a/b.git", "https://example.invalid/a/b"},
        {"git@example.invalid:a/b.git", "https://example.invalid/a/b"},
        {"ssh://git@example.invalid:2222/a/b/", "https://example.invalid/a/b"},
        {"/home/a@b/c", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *url = repository_web_url(cases[i][0]);
        g_assert_cmpstr(url, ==, cases[i][1]);
    }
}

int main(int argc, char **argv)
{
    home = own_temporary(NULL);
    g_setenv("HOME", home, TRUE);
    g_setenv("XDG_CACHE_HOME", home, TRUE);
    g_test_init(&argc, &argv, NULL);
    make_origin();
    ADD_TEST(a_whole_clone_answers_as_git_does);
    ADD_TEST(a_depth_1_clone_fetches_what_it_needs_elsewhere);
    ADD_TEST(a_shallow_clone_is_right_or_declines);
    ADD_TEST(merge_bases_are_found_by_deepening);
    ADD_TEST(names_reach_past_the_end_of_a_clone);
    ADD_TEST(a_failed_fetch_leaves_the_clones_branch_unless_it_was_cancelled);
    ADD_TEST(remotes_have_web_pages);
    int status = g_test_run();
    own_remove(home, NULL);
    g_free(home);
    return status;
}
