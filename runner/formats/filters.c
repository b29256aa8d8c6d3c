#include "runner/formats/filters.h"

#include "util/list.h"

#define LONGEST_FILTER 16384
#define MOST_TERMS 400 /* pytest recurses once for each */
#define WORD G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

/* Regex dialects escape in different ways, so a special character becomes a dot instead. */
static char *regex_term(char *name, bool whole)
{
    g_strdelimit(name, "\\^$|+()[]{}", '.');
    return g_strconcat("^", name, whole ? "$" : "", NULL);
}

/* "example.com/pkg/BenchmarkSort/small-8". Each level has a pattern of its own, which is matched
 * before Go adds the count of CPUs to the name. */
static char *go_term(char *name, bool whole)
{
    char *packaged = strstr(name, "/Benchmark");
    if (!g_str_has_prefix(name, "Benchmark") && !packaged)
        return NULL;
    name = g_str_has_prefix(name, "Benchmark") ? name : packaged + 1;
    char *dash = strrchr(name, '-');
    bool counted = dash && dash[1] && !dash[1 + strspn(dash + 1, G_CSET_DIGITS)];
    if (counted)
        *dash = '\0';
    g_autofree char *beginning = regex_term(name, false);
    GString *term = g_string_new(beginning);
    g_string_replace(term, "/", "$/^", 0);
    if (whole)
        g_string_append(term, counted ? "(-[0-9]+)?$" : "$");
    return g_string_free(term, FALSE);
}

/* "tests/test_sort.py::TestQuick::test_sort[100]". `-k` looks for a word in any part of that. */
static char *pytest_term(char *name, bool whole G_GNUC_UNUSED)
{
    char *test = strstr(name, "::");
    for (char *next; test && (next = strstr(test + 2, "::")) && next < strchrnul(name, '[');)
        test = next;
    size_t length = test ? strspn(test + 2, WORD "+-.[]") : 0;
    return length > strlen("not") ? g_strndup(test + 2, length) : NULL;
}

/* "test case/section/benchmark". Only a test case can be chosen, and its name may hold a slash.
 * A name also chooses a hidden test, so the beginning of one will not do. */
static char *catch2_term(char *name, bool whole)
{
    if (!whole && !strchr(name, '/'))
        return NULL;
    g_autoptr(GString) test = g_string_new(NULL);
    for (; *name && *name != '/'; name++)
        g_string_append_printf(test, "%s%c", strchr("\\,[]~\"", *name) ? "\\" : "", *name);
    return g_strconcat(test->str, ",", test->str, "/*", NULL);
}

static bool is_plain_word(const char *text)
{
    return *text && !text[strspn(text, WORD "+-.=<>{}")];
}

/* "copy/Elements=1024/T=F32/NVIDIA H100", and then "/device=1" if there are several of that GPU.
 * The axes end at the GPU's name. One that is left out keeps all of its values. A name that
 * starts with a digit would be taken for an index. */
static char *nvbench_term(char *name, bool whole)
{
    g_auto(GStrv) parts = g_strsplit(name, "/", -1);
    if (!*parts || !is_plain_word(*parts) || g_ascii_isdigit(**parts) || (!whole && !parts[1]))
        return NULL;
    GString *term = g_string_new("-b ");
    g_string_append(term, *parts);
    for (char **axis = parts + 1; *axis && strchr(*axis, '='); axis++) {
        if (is_plain_word(*axis) && (whole || axis[1]))
            g_string_append_printf(term, " -a %s", *axis);
    }
    return g_string_free(term, FALSE);
}

const CaseFilter filter_google_benchmark = {regex_term, "|", "."};
const CaseFilter filter_go = {go_term, "|", "."};
const CaseFilter filter_cargo = {regex_term, "|", ""};
const CaseFilter filter_pytest = {pytest_term, " or ", ".py"};
const CaseFilter filter_catch2 = {catch2_term, ",",
                                  "~[noisegate]"}; /* all but a tag that none has */
const CaseFilter filter_nvbench = {nvbench_term, " ", "", .words = true};

char *case_filter_text(const CaseFilter *filter, char *const *cases)
{
    g_auto(GStrv) terms = NULL;
    size_t length = 0, count = 0;
    FOR_EACH_TEXT (wanted, cases) {
        g_autofree char *name = g_strndup(wanted, strcspn(wanted, "*?"));
        g_autofree char *term = filter->term(name, g_str_equal(name, wanted));
        if (term && strv_has(terms, term))
            continue;
        if (!term || (length += strlen(term)) > LONGEST_FILTER || ++count > MOST_TERMS)
            return g_strdup(filter->all);
        strv_add(&terms, term);
    }
    return terms ? g_strjoinv(filter->joint, terms) : g_strdup(filter->all);
}
