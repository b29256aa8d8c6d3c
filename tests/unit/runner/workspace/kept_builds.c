#include "runner/workspace/kept_builds.h"

#include "runner/process/cancel.h"
#include "runner/workspace/side_archive.h"
#include "tests/unit/test.h"
#include "util/own.h"

static char *home;

static void keep_an_empty_build(const char *key)
{
    g_autoptr(BuildRecord) record = build_record_begin(NULL);
    g_autoptr(cJSON) json = record_write(&build_record_type, record, cJSON_CreateObject());
    g_autofree char *label = json_print(json), *path = g_build_filename(home, "built", NULL);
    g_auto(Descriptor) file = own_create(path, 0600, NULL);
    g_autoptr(ArchiveWriter) writer = archive_create(file, path, label, NULL);
    g_assert_true(writer && kept_builds_add(key, path, NULL));
}

static void a_cancelled_search_drops_no_build(void)
{
    keep_an_empty_build("key");
    g_autofree char *link = g_build_filename(home, "found", NULL);
    g_autoptr(BuildRecord) record = NULL;
    cancel_set_deadline(0);
    while (cancel_sleep(1, NULL))
        continue;
    bool searched = kept_builds_find("key", link, &record, NULL);
    cancel_lift_deadline();

    g_assert_true(kept_builds_find("key", link, &record, NULL));
    g_assert_nonnull(record);
    g_assert_false(searched);
}

int main(int argc, char **argv)
{
    home = own_temporary(NULL);
    g_setenv("XDG_CACHE_HOME", home, TRUE);
    g_unsetenv("NOISEGATE_BUILDS_LIMIT");
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(a_cancelled_search_drops_no_build);
    int status = g_test_run();
    own_remove(home, NULL);
    g_free(home);
    return status;
}
