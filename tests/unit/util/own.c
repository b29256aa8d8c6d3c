#include "util/own.h"

#include "tests/unit/test.h"

#include <stdio.h>
#include <unistd.h>

#define PATH(folder, name) g_intern_string(in_buffer((char[4096]){0}, folder, name))

static const char *in_buffer(char buffer[4096], const char *folder, const char *name)
{
    g_snprintf(buffer, 4096, "%s/%s", folder, name);
    return buffer;
}

static void assert_holds(const char *path, const char *expected)
{
    g_autoptr(GString) text = file_read(path, MEBIBYTE, NULL);
    g_assert_nonnull(text);
    g_assert_cmpstr(text->str, ==, expected);
}

static void nothing_outside_a_claimed_folder_changes(void)
{
    g_autofree char *ours = own_temporary(NULL), *theirs = g_strconcat(ours, "-user", NULL);
    const char *precious = PATH(theirs, "file"), *mine = PATH(ours, "mine");
    g_autofree char *name = g_path_get_basename(theirs);
    g_assert_true(file_write(precious, "kept", 4, NULL) && own_write(mine, "", 0, NULL));
    g_assert_true(own_symlink(theirs, PATH(ours, "link"), NULL));

    const char *ways[] = {theirs, PATH(ours, "link"), PATH(PATH(ours, ".."), name)};
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
        const char *old = PATH(ways[i], "file"), *new = PATH(ways[i], "new");
        g_assert_false(own_reaches(old) || own_write(old, "", 0, NULL) || own_remove(old, NULL));
        g_assert_false(own_move(old, mine, NULL) || own_move(mine, old, NULL));
        g_assert_false(own_exchange(mine, old, NULL) || own_link(old, PATH(ours, "new"), NULL));
        g_assert_false(own_set_times(old, TIME_UNCHANGED, (struct timespec){1}, NULL));
        g_assert_false(own_folder(new, NULL) || own_link(mine, new, NULL));
        g_assert_false(own_symlink("x", new, NULL));
        g_assert_true(own_create(old, 0600, NULL) < 0 && own_lock_file(new, NULL) < 0);
    }

    g_assert_true(own_symlink(precious, PATH(ours, "soft"), NULL));
    g_assert_cmpint(link(precious, PATH(ours, "hard")), ==, 0);
    g_assert_true(own_write(PATH(ours, "soft"), "new", 3, NULL));
    g_auto(Descriptor) replaced = own_create(PATH(ours, "hard"), 0600, NULL);
    assert_holds(PATH(ours, "soft"), "new");
    assert_holds(PATH(ours, "hard"), "");

    g_assert_true(own_remove(ours, NULL));
    assert_holds(precious, "kept");
    g_assert_true(remove(precious) == 0 && remove(theirs) == 0);
}

static bool refuse(GError **error)
{
    return fail(error, "no time");
}

static char *folder_of(guint files)
{
    char *folder = own_temporary(NULL);
    for (guint i = 0; i < files; i++) {
        g_autofree char *path = g_strdup_printf("%s/locked/%u", folder, i);
        g_assert_true(own_write(path, "", 0, NULL));
    }
    g_assert_cmpint(chmod(PATH(folder, "locked"), 0), ==, 0);
    return folder;
}

static void only_the_removal_of_a_large_folder_is_cut_short(void)
{
    g_autofree char *small = folder_of(10), *large = folder_of(400);
    g_assert_true(own_remove(PATH(small, "no/such/file"), NULL));
    g_assert_true(own_remove_while(small, refuse, NULL));
    g_assert_false(g_file_test(small, G_FILE_TEST_EXISTS));
    g_assert_false(own_remove_while(large, refuse, NULL));
    g_assert_true(g_file_test(large, G_FILE_TEST_EXISTS));
    g_assert_true(own_remove(large, NULL));
    g_assert_false(g_file_test(large, G_FILE_TEST_EXISTS));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(nothing_outside_a_claimed_folder_changes);
    ADD_TEST(only_the_removal_of_a_large_folder_is_cut_short);
    return g_test_run();
}
