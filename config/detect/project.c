#include "config/detect/files.h"

#include "util/list.h"

static Detector *const detectors[] = {detect_timing_calls, detect_cargo, detect_go, detect_cmake,
                                      detect_pytest};

char *starter_choose(Starter *starter, const char *variable, char *const *paths, const char *chosen)
{
    if (!paths[1])
        return g_strdup(*paths);
    size_t shared = strlen(*paths);
    FOR_EACH_TEXT (path, paths) {
        while (shared && (strncmp(path, *paths, shared) != 0 || path[shared - 1] != '/'))
            shared--;
    }
    starter->variable = variable;
    FOR_EACH_TEXT (path, paths)
        strv_add(!chosen || g_str_equal(path, chosen) ? &starter->values : &starter->spare,
                 path + shared);
    return g_strdup_printf("%.*s$%s", (int)shared, *paths, variable);
}

/* A folder of benchmarks stands for the files in it. */
static void widen_harness(Starter *starter)
{
    g_auto(GStrv) files = g_steal_pointer(&starter->harness);
    FOR_EACH_TEXT (file, files) {
        g_autofree char *folder = text_capture(file, "^((?:[^/]*/)*?bench(?:es|marks?)?/)");
        strv_add_once(&starter->harness, folder ? folder : file);
    }
}

void starter_detect(Starter *starter, const char *root, const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(detectors) && !starter->run; i++) {
        detectors[i](starter, root);
        if (!starter->run)
            starter_clear(starter);
    }
    widen_harness(starter);
    if (!starter->name)
        starter->name = g_strdup(name);
    g_strcanon(starter->name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._+-", '-');
}
