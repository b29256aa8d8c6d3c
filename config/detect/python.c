#include "config/detect/files.h"

#include "util/list.h"

#define WITH_FIXTURE "def test\\w*\\([^)]*\\bbenchmark\\b"
#define WITHOUT_FIXTURE "def test\\w*\\((?![^)]*\\bbenchmark\\b)"

/* A file that also holds tests is no harness: it may import what the older commit lacks. */
static void detect_pytest(Starter *starter, const char *root, char *const *files)
{
    GString *run = g_string_new("python3 -m pytest -q --benchmark-only --benchmark-max-time=0.005 "
                                "--benchmark-min-rounds=3 --benchmark-json=bench.json -k $cases");
    FOR_EACH_TEXT (file, files) {
        g_autofree char *word = path_quote(file), *text = files_read(root, file);
        g_string_append_printf(run, " %s", word);
        if (!text_holds(text, WITHOUT_FIXTURE))
            strv_add(&starter->harness, file);
    }
    starter->run = g_string_free(run, FALSE);
    starter->format = "pytest-benchmark";
    starter->results = "bench.json";
}

/* Pure Python runs from its tree. Only extension modules need a build. */
void detect_python(Starter *starter, const char *root)
{
    g_autofree char *packaging = files_read(root, "pyproject.toml");
    starter->name = text_capture(
        packaging, "^\\[(?:project|tool\\.poetry)\\][^[]*?^name\\s*=\\s*[\"'](.+?)[\"']");
    g_auto(GStrv) compiled = files_holding(root, "{setup.py,pyproject.toml}",
                                           "ext[-_]modules|scikit.build|maturin|meson");
    if (*compiled)
        starter->build = g_strdup("python3 -m pip install -e .");

    g_auto(GStrv) tests = files_holding(root, NEAR_THE_ROOT "*.py", WITH_FIXTURE);
    g_auto(GStrv) scripts = files_find(root, "{bench*.py,*/bench*.py,bench*/[!_]*.py,main.py}");
    if (*tests) {
        detect_pytest(starter, root, tests);
    } else if (*scripts) {
        g_autofree char *word = path_quote(*scripts);
        bool is_benchmark = !g_str_equal(*scripts, "main.py");
        starter->run = g_strconcat("python3 ", word, NULL);
        starter->doubtful = scripts[1] || !is_benchmark;
        if (is_benchmark)
            strv_add(&starter->harness, *scripts);
    }
}
