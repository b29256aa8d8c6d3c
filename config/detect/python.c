/* Tests that take pytest-benchmark's fixture, and scripts that make a timing call on the GPU. */
#include "config/detect/files.h"

#include "config/workload.h"
#include "util/list.h"

#define WITH_FIXTURE "def test\\w*\\([^)]*\\bbenchmark\\b"
#define WITHOUT_FIXTURE "def test\\w*\\((?![^)]*\\bbenchmark\\b)"

#define TIMING_CALL                                                                                \
    "^[^#\\n]*(?<!def )\\b(?:do_bench(?:_cudagraph)?|bench_gpu_time(?:_with_\\w+)?)\\("
#define STARTS_ITSELF "^(?:if __name__ ==|(?:\\w+\\.run|main|\\w*bench\\w*)\\()"
#define IMPORTED_MODULE "^\\s*(?:from|import) (?:\\w*\\.)*(\\w+)"

/* Of packaging that compiles or generates something, and of code that asks what is installed. */
#define BUILDS "ext[-_]modules|scikit.build|maturin|meson|backend-path|write_to|version.file"
#define READS_METADATA "\\bimportlib[._]metadata\\b|from importlib import metadata|pkg_resources"

/* A project is installed only if it has to be. Plain Python runs from its tree. */
static void describe_project(Starter *starter, const char *root, const char *install)
{
    g_autofree char *packaging = files_read(root, "pyproject.toml");
    starter->name = text_capture(
        packaging, "^\\[(?:project|tool\\.poetry)\\][^[]*?^name\\s*=\\s*[\"'](.+?)[\"']");
    g_auto(GStrv) building = files_holding(root, "{setup.py,pyproject.toml}", BUILDS);
    g_auto(GStrv) asking =
        files_holding(root, "{{,src/}*/__init__,bench*/{,*/}*}.py", READS_METADATA);
    if (*building || (*asking && files_exist(root, "{setup.py,pyproject.toml}")))
        starter->build = g_strdup(install);
}

/* A file that also holds tests is no harness: it may import what the older commit lacks. */
void detect_pytest(Starter *starter, const char *root)
{
    g_auto(GStrv) files = files_holding(root, NEAR_THE_ROOT "*.py", WITH_FIXTURE);
    if (!*files)
        return;
    GString *run = g_string_new("python3 -m pytest -q --benchmark-only --benchmark-max-time=0.005 "
                                "--benchmark-min-rounds=3 --benchmark-json=bench.json -k $cases");
    FOR_EACH_TEXT (file, files) {
        g_autofree char *word = path_quote(file), *text = files_read(root, file);
        g_string_append_printf(run, " %s", word);
        if (!text_holds(text, WITHOUT_FIXTURE))
            strv_add(&starter->harness, file);
    }
    describe_project(starter, root, "python3 -m pip install -e .");
    starter->run = g_string_free(run, FALSE);
    starter->format = "pytest-benchmark";
    starter->results = "bench.json";
    starter->found = "pytest-benchmark";
}

/* The file among `timing` that makes a script's calls: itself, or a module beside it. */
static char *timing_file(const char *script, const char *text, char *const *timing)
{
    if (strv_has(timing, script))
        return g_strdup(script);
    int folder = strrchr(script, '/') ? (int)(strrchr(script, '/') + 1 - script) : 0;
    g_auto(GStrv) modules = text_capture_all(text, IMPORTED_MODULE);
    FOR_EACH_TEXT (module, modules) {
        g_autofree char *path = g_strdup_printf("%.*s%s.py", folder, script, module);
        if (strv_has(timing, path))
            return g_steal_pointer(&path);
    }
    return NULL;
}

/* A library's scripts can take hours together, and many need a package or a GPU that the runner
 * lacks. So only the shortest is switched on. */
void detect_timing_calls(Starter *starter, const char *root)
{
    g_auto(GStrv) timing = files_holding(root, NEAR_THE_ROOT "*.py", TIMING_CALL);
    g_auto(GStrv) files = *timing ? files_find(root, NEAR_THE_ROOT "*.py") : NULL;
    g_auto(GStrv) scripts = NULL;
    const char *shortest = NULL;
    size_t least = G_MAXSIZE;
    FOR_EACH_TEXT (file, files) {
        if (!workload_by_name(file) || !text_holds(file, PLAIN_PATH))
            continue;
        g_autofree char *text = files_read(root, file);
        g_autofree char *timer = timing_file(file, text, timing);
        if (!timer || !text_holds(text, STARTS_ITSELF))
            continue;
        strv_add(&scripts, file);
        if (strlen(text) < least) {
            least = strlen(text);
            shortest = file;
        }
    }
    if (!scripts)
        return;
    /* The runner's PyTorch is the one to build with, and it may have no network. */
    describe_project(starter, root,
                     "python3 -m pip install --no-index --no-deps --no-build-isolation -e .");
    g_autofree char *script = starter_choose(starter, "script", scripts, shortest);
    starter->run = g_strconcat("python3 ", script, NULL);
    starter->harness = g_steal_pointer(&scripts);
    starter->gpu = true;
    starter->found = "scripts that call do_bench or bench_gpu_time";
}
