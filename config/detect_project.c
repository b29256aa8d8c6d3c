/* Guessing how a project is built and what in it is a benchmark. Build files are searched with
 * patterns, not parsed: the guess goes into a file that its owner is about to read. */
#include "config/starter.h"

#include "util/file.h"
#include "util/list.h"
#include "util/text.h"

#define MOST_FILES 2000
#define PLAIN_PATH "^[\\w./+-]+$"
#define NEAR_THE_ROOT "{,*/,*/*/,*/*/*/}"

static char *const foreign[] = {"build*/*",  "target/*", "vendor/*", "third?party/*",  "3rdparty/*",
                                "extern*/*", "deps/*",   "*venv/*",  "node_modules/*", NULL};

/* The project's own files that match, shallowest first. */
static GStrv find(const char *root, const char *pattern)
{
    g_auto(GStrv) paths = file_glob(root, pattern);
    GStrv own = g_new0(char *, 1);
    guint count = 0;
    FOR_EACH_TEXT (path, paths) {
        if (!text_matches(foreign, path) && count++ < MOST_FILES)
            strv_add(&own, path);
    }
    return own;
}

static char *find_first(const char *root, const char *pattern)
{
    g_auto(GStrv) paths = find(root, pattern);
    return g_strdup(paths[0]);
}

static bool has(const char *root, const char *pattern)
{
    g_autofree char *path = find_first(root, pattern);
    return path != NULL;
}

/* Empty if it cannot be read. */
static char *read_text(const char *root, const char *path)
{
    g_autofree char *full = g_build_filename(root, path, NULL);
    g_autoptr(GString) bytes = file_read(full, MEBIBYTE, NULL);
    return bytes ? text_decode(bytes->str, bytes->len) : g_strdup("");
}

/* The first group of every match. */
static GStrv capture(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GStrvBuilder) captures = g_strv_builder_new();
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *group = g_match_info_fetch(match, 1);
        g_strv_builder_add(captures, group);
    }
    return g_strv_builder_end(captures);
}

static char *capture_first(const char *pattern, const char *text)
{
    g_auto(GStrv) captures = capture(pattern, text);
    return g_strdup(captures[0]);
}

static char *first_file_holding(const char *root, const char *files, const char *pattern)
{
    g_auto(GStrv) paths = find(root, files);
    FOR_EACH_TEXT (path, paths) {
        g_autofree char *text = read_text(root, path);
        if (g_regex_match_simple(pattern, text, G_REGEX_MULTILINE, 0))
            return g_strdup(path);
    }
    return NULL;
}

/* As a word of a shell command. */
static char *quoted(const char *path)
{
    return g_regex_match_simple(PLAIN_PATH, path, 0, 0) ? g_strdup(path) : g_shell_quote(path);
}

static int promise_of(const char *program)
{
    g_autofree char *name = g_path_get_basename(program);
    if (strcasestr(name, "bench") || strcasestr(name, "perf"))
        return 3;
    return strcasestr(program, "test") ? 0 : strcasestr(program, "bench") ? 2 : 1;
}

/* Takes the program as what to measure, if its name is the most promising so far. */
static bool offer_program(Starter *starter, const char *program)
{
    if (!g_regex_match_simple(PLAIN_PATH, program, 0, 0) ||
        (starter->artifact && promise_of(program) <= promise_of(starter->artifact)))
        return false;
    g_free(starter->artifact);
    g_free(starter->run);
    starter->artifact = g_strdup(program);
    starter->run = g_strconcat("./", program, NULL);
    return true;
}

static void survey_cmake(Starter *starter, const char *root)
{
    starter->build =
        g_strdup("cmake -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build -j");
    g_autofree char *top = read_text(root, "CMakeLists.txt");
    g_autofree char *project = capture_first("(?i)^\\s*project\\s*\\(\\s*\"?([\\w.+-]+)", top);
    g_autofree char *gathered = capture_first(
        "^\\s*set\\s*\\(\\s*CMAKE_RUNTIME_OUTPUT_DIRECTORY\\s+\"?\\$\\{\\w+_BINARY_DIR\\}([\\w/]*)",
        top);
    g_auto(GStrv) lists = find(root, NEAR_THE_ROOT "CMakeLists.txt");
    FOR_EACH_TEXT (list, lists) {
        g_autofree char *text = read_text(root, list);
        g_autofree char *folder = g_strndup(list, strlen(list) - strlen("CMakeLists.txt"));
        g_auto(GStrv) targets = capture("(?i)^\\s*add_executable\\s*\\(\\s*([^\\s)]+)", text);
        FOR_EACH_TEXT (target, targets) {
            const char *name = project && g_str_equal(target, "${PROJECT_NAME}") ? project : target;
            g_autofree char *program =
                g_build_filename("build", gathered ? gathered : folder, name, NULL);
            g_autofree char *links = g_strdup_printf(
                "link_libraries\\s*\\(\\s*\\Q%s\\E\\s[^)]*\\bbenchmark(_main)?\\b", target);
            if (offer_program(starter, program))
                starter->format =
                    g_regex_match_simple(links, text, 0, 0) ? "google-benchmark" : NULL;
        }
    }
    if (starter->format) {
        g_free(starter->run);
        starter->run = g_strdup_printf("./%s --benchmark_out=bench.json", starter->artifact);
        starter->results = "bench.json";
    }
}

/* "$(NAME)" as the Makefile sets it, and anything else as it is. */
static char *make_expand(const char *makefile, const char *word)
{
    g_autofree char *name = capture_first("^\\$[({](\\w+)[)}]$", word);
    if (!name)
        return g_strdup(word);
    g_autofree char *setting = g_strdup_printf("^%s\\s*[:?]?=\\s*(\\S+)", name);
    return capture_first(setting, makefile);
}

static void survey_make(Starter *starter, const char *root)
{
    g_autofree char *path = find_first(root, "{GNUmakefile,makefile,Makefile}");
    g_autofree char *text = read_text(root, path);
    g_auto(GStrv) rules = capture("^([^\\s:=#%]+[ \\t]*:(?!=).*(?:\\n\\t.*)+)", text);
    g_autofree char *goal = NULL;
    FOR_EACH_TEXT (rule, rules) {
        g_autofree char *word = g_strndup(rule, strcspn(rule, " \t:"));
        g_autofree char *target = make_expand(text, word);
        g_autofree char *output = capture_first("\\s-o\\s*(\\S+)", rule);
        if (!target || !output)
            continue;
        g_autofree char *program = make_expand(text, g_str_equal(output, "$@") ? word : output);
        if (program && !text_matches((char *[]){"*.o", "*.so*", "*.a", "*.ptx", NULL}, program) &&
            offer_program(starter, program)) {
            g_free(goal);
            goal = g_steal_pointer(&target);
        }
    }
    starter->build = g_strjoin(" ", "make -j", goal, NULL);
}

static void survey_cargo(Starter *starter, const char *root)
{
    if (has(root, "{,*/,*/*/}benches/*.rs")) {
        starter->build = g_strdup("cargo bench --no-run");
        starter->run = g_strdup("cargo bench");
        starter->format = "cargo";
        return;
    }
    starter->build = g_strdup("cargo build --release");
    g_autofree char *manifest = read_text(root, "Cargo.toml");
    g_auto(GStrv) names =
        capture("^\\[(?:package|\\[bin\\])\\][^[]*?^name\\s*=\\s*\"(.+?)\"", manifest);
    guint count = g_strv_length(names);
    if (count > 1 || (count == 1 && has(root, "src/main.rs"))) {
        g_autofree char *program = g_strconcat("target/release/", names[count - 1], NULL);
        offer_program(starter, program);
    }
}

static void survey_go(Starter *starter, const char *root)
{
    g_autofree char *benchmarks =
        first_file_holding(root, NEAR_THE_ROOT "*_test.go", "^func Benchmark");
    g_autofree char *program = first_file_holding(root, NEAR_THE_ROOT "*.go", "^func main\\(");
    if (benchmarks || !program) {
        starter->build = g_strdup("go test -run '^$' ./...");
        starter->run = g_strdup("go test -run '^$' -bench . -benchtime 100ms ./...");
        starter->format = "go";
        return;
    }
    g_autofree char *folder = g_path_get_dirname(program);
    g_autofree char *package = quoted(folder);
    starter->build = g_strdup_printf("go build -buildvcs=false -o build/app ./%s", package);
    offer_program(starter, "build/app");
}

/* Pure Python runs from its tree. Only extension modules need a build. */
static void survey_python(Starter *starter, const char *root)
{
    g_autofree char *compiled = first_file_holding(root, "{setup.py,pyproject.toml}",
                                                   "ext[-_]modules|scikit.build|maturin|meson");
    if (compiled)
        starter->build = g_strdup("python3 -m pip install -e .");
    g_autofree char *fixture =
        first_file_holding(root, NEAR_THE_ROOT "*.py", "def test\\w*\\([^)]*\\bbenchmark\\b");
    g_autofree char *script = find_first(root, "{bench*.py,*/bench*.py,bench*/[!_]*.py,main.py}");
    if (!fixture && !script)
        return;
    g_autofree char *file = quoted(fixture ? fixture : script);
    starter->run =
        g_strdup_printf("env PYTHONPATH=%s python3 %s%s", has(root, "src/{,*/}*.py") ? "src" : ".",
                        fixture ? "-m pytest --benchmark-json=bench.json " : "", file);
    if (fixture) {
        starter->format = "pytest-benchmark";
        starter->results = "bench.json";
    }
}

/* A Makefile comes last: beside any of the others it is usually a list of shortcuts. */
static const struct {
    const char *kind, *marker;
    void (*survey)(Starter *starter, const char *root);
} kinds[] = {
    {"Cargo", "Cargo.toml", survey_cargo},
    {"Go", "go.mod", survey_go},
    {"CMake", "CMakeLists.txt", survey_cmake},
    {"Python", "{pyproject.toml,setup.py,setup.cfg,requirements.txt}", survey_python},
    {"Make", "{GNUmakefile,makefile,Makefile}", survey_make},
    {"Python", "*.py", survey_python},
};

/* Of several build systems, the first that leads to something to measure. */
void starter_survey(Starter *starter, const char *root)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kinds) && !starter->run; i++) {
        if (!has(root, kinds[i].marker))
            continue;
        Starter guess = {kinds[i].kind};
        kinds[i].survey(&guess, root);
        bool better = guess.run || !starter->kind;
        starter_clear(better ? starter : &guess);
        if (better)
            *starter = guess;
    }
}
