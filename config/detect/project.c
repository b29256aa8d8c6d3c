#include "config/detect/files.h"

#include "util/list.h"

/* A Makefile comes last: beside any of the others it is usually a list of shortcuts. */
static const struct {
    const char *kind, *marker;
    Detector *detect;
} kinds[] = {
    {"Cargo", "Cargo.toml", detect_cargo},
    {"Go", "go.mod", detect_go},
    {"CMake", "CMakeLists.txt", detect_cmake},
    {"Python", "{pyproject.toml,setup.py,setup.cfg,requirements.txt}", detect_python},
    {"Make", "{GNUmakefile,makefile,Makefile}", detect_make},
    {"Python", "*.py", detect_python},
};

static int certainty_of(const Starter *starter)
{
    return !starter->kind ? 0 : !starter->run ? 1 : starter->doubtful ? 2 : 3;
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

/* The source of a benchmark program usually has the program's name. */
static void add_sources_of_program(Starter *starter, const char *root)
{
    g_autofree char *name = g_path_get_basename(starter->artifact);
    g_autofree char *glob = g_strconcat(NEAR_THE_ROOT, name, ".{c,cc,cpp,cu}", NULL);
    starter->harness = files_find(root, glob);
}

void starter_detect(Starter *starter, const char *root, const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (!files_exist(root, kinds[i].marker))
            continue;
        Starter guess = {kinds[i].kind};
        kinds[i].detect(&guess, root);
        bool better = certainty_of(&guess) > certainty_of(starter);
        starter_clear(better ? starter : &guess);
        if (better)
            *starter = guess;
    }
    if (starter->artifact && !starter->doubtful && !starter->harness &&
        !strchr(starter->artifact, '*'))
        add_sources_of_program(starter, root);
    widen_harness(starter);
    if (!starter->name)
        starter->name = g_strdup(name);
    g_strcanon(starter->name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._+-", '-');
}
