#include "config/workload.h"

#include "util/list.h"
#include "util/text.h"

#define WORD_BREAKS " \t\n;&|<>()'\"`=,:"

/* How a benchmark is defined in Go, libtest, Criterion, pytest-benchmark, Google Benchmark, Catch2
 * and nvbench. */
#define DEFINITION                                                                                 \
    "^func Benchmark|#\\[bench\\]|criterion_group!|def test\\w*\\([^)]*\\bbenchmark\\b|"           \
    "^\\s*(?:BENCHMARK|NVBENCH_BENCH)\\w*\\("

/* The commands that take their script from a file of a fixed name. */
static const char *const implied[][2] = {
    {"make", "/*akefile"}, {"just", "/justfile"}, {"npm", "/package.json"}};

static void add_glob(GStrv *globs, const char *word, const char *ending)
{
    /* The command may have changed its folder, so any path that ends in the word counts. */
    g_autofree char *rooted = g_canonicalize_filename(word, "/");
    g_autofree char *glob = g_strconcat("*", rooted, ending, NULL);
    if (rooted[strspn(rooted, "/*?.")])
        strv_add_once(globs, glob);
}

void workload_add_named(GStrv *globs, const char *commands)
{
    g_auto(GStrv) words = g_strsplit_set(commands, WORD_BREAKS, -1);
    for (GStrv word = words; *word; word++) {
        if (word > words && g_str_equal(word[-1], "-m")) {
            add_glob(globs, g_strdelimit(*word, ".", '/'), ".py");
            add_glob(globs, *word, "/__main__.py");
        }
        add_glob(globs, *word, "");
        for (size_t i = 0; i < G_N_ELEMENTS(implied); i++) {
            if (g_str_equal(*word, implied[i][0]))
                strv_add_once(globs, implied[i][1]);
        }
    }
}

bool workload_by_name(const char *path)
{
    return !g_str_has_prefix(path, ".github/") &&
           g_regex_match_simple("(?<![A-Za-z])[Bb]ench|[a-z]Bench", path, G_REGEX_RAW, 0);
}

bool workload_may_define(const char *path)
{
    return text_matches((char *[]){"*_test.go", "*.rs", "*.py", "*.cc", "*.cpp", "*.cu", NULL},
                        path);
}

bool workload_defines(const char *text)
{
    return g_regex_match_simple(DEFINITION, text, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}
