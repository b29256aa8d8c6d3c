#include "config/detect/files.h"

#include "util/list.h"

/* Another module's packages cannot be built from this one's root. */
static bool is_in_root_module(const char *root, const char *folder)
{
    g_autofree char *marker = g_build_filename(root, folder, "go.mod", NULL);
    g_autofree char *parent = g_path_get_dirname(folder);
    return g_str_equal(folder, ".") ||
           (!g_file_test(marker, G_FILE_TEST_EXISTS) && is_in_root_module(root, parent));
}

/* Each package's tests are built once, since `go test` would link them again for every run. */
static void add_package(GString *build, GString *run, const char *folder)
{
    g_autofree char *flat =
        g_strdelimit(g_strdup(g_str_equal(folder, ".") ? "root" : folder), "/", '-');
    g_autofree char *path = g_strconcat("build/", flat, ".test", NULL);
    g_autofree char *program = path_quote(path), *package = path_quote(folder);
    g_string_append_printf(build, "go test -c -o %s ./%s\n", program, package);
    if (g_str_equal(folder, "."))
        g_string_append(run, program);
    else
        g_string_append_printf(run, "env -C %s $PWD/%s", package, program);
    g_string_append(run, " -test.run '^$' -test.bench $cases -test.benchtime 5ms\n");
}

/* A file that also holds tests is no harness: a new test would not compile on the older commit. */
void detect_go(Starter *starter, const char *root)
{
    g_autofree char *module = files_read(root, "go.mod");
    starter->name = text_capture(module, "^module\\s+\\S*?([^/\\s]+)(?:/v\\d+)?\\s*$");
    if (!starter->name)
        return;
    g_auto(GStrv) files = files_holding(root, NEAR_THE_ROOT "*_test.go", "^func Benchmark");
    g_auto(GStrv) folders = NULL;
    g_autoptr(GString) build = g_string_new(NULL), run = g_string_new(NULL);
    FOR_EACH_TEXT (file, files) {
        g_autofree char *folder = g_path_get_dirname(file), *text = files_read(root, file);
        if (!is_in_root_module(root, folder))
            continue;
        if (!strv_has(folders, folder))
            add_package(build, run, folder);
        strv_add_once(&folders, folder);
        if (!text_holds(text, "^func Test"))
            strv_add(&starter->harness, file);
    }
    if (!folders)
        return;
    starter->build = g_strndup(build->str, build->len - 1);
    starter->run = g_strndup(run->str, run->len - 1);
    strv_add(&starter->artifacts, "build/*.test");
    starter->format = "go";
    starter->found = "Go benchmarks";
}
