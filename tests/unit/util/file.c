#include "util/file.h"

#include "tests/unit/test.h"

static bool refuse(GError **error)
{
    return fail(error, "no time");
}

static char *folder_of(guint files)
{
    char *folder = g_dir_make_tmp(NULL, NULL);
    for (guint i = 0; i < files; i++) {
        g_autofree char *path = g_strdup_printf("%s/%u", folder, i);
        g_assert_true(file_write(path, "", 0, NULL));
    }
    return folder;
}

static void only_the_removal_of_a_large_folder_is_cut_short(void)
{
    g_autofree char *small = folder_of(10), *large = folder_of(400);
    g_assert_true(file_remove_while(small, refuse, NULL));
    g_assert_false(g_file_test(small, G_FILE_TEST_EXISTS));
    g_assert_false(file_remove_while(large, refuse, NULL));
    g_assert_true(g_file_test(large, G_FILE_TEST_EXISTS));
    g_assert_true(file_remove(large, NULL));
    g_assert_false(g_file_test(large, G_FILE_TEST_EXISTS));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(only_the_removal_of_a_large_folder_is_cut_short);
    return g_test_run();
}
