#include "runner/probes/cases.h"

#include "runner/formats/formats.h"
#include "util/list.h"
#include "util/text.h"

#define USE "\\$cases\\b|\\$\\{cases\\}"
#define ASSIGNMENT "(^|[\\s;&(])cases=|\\b(for|read)\\s+(-r\\s+)?cases\\b"

/* Whether the command uses `$cases`. If the user sets a variable of that name, it is left alone. */
static bool uses_cases(const BenchmarkRow *row, guint arm)
{
    const char *command = row->arms[arm].command;
    if (!g_regex_match_simple(USE, command, 0, 0) ||
        g_regex_match_simple(ASSIGNMENT, command, 0, 0))
        return false;
    g_auto(GStrv) env = side_dir_environment(row->arms[arm].dir);
    g_autoptr(Facts) variables = row_variables(row, arm, 0);
    return !g_environ_getenv(env, "cases") && !facts_get(variables, "cases");
}

static bool wanted(const BenchmarkRow *row)
{
    for (guint arm = 0; arm < row->arm_count; arm++) {
        if (uses_cases(row, arm))
            return true;
    }
    return row->named_cases;
}

/* A reading or check of the whole process, such as its GPU time or its output, needs every process
 * to run the same cases. */
bool cases_can_narrow(const BenchmarkRow *row)
{
    const Benchmark *benchmark = row->benchmark;
    return uses_cases(row, 0) && !row->rivals && !benchmark->gpu && !benchmark->phases->len &&
           !benchmark->metrics->len && strv_empty(benchmark->output) &&
           strv_empty(benchmark->require);
}

/* Turns the globs of --only into globs for the harness: "sort:time" becomes "sort*". The measure
 * goes, and the `*` takes in the cases below that one. */
static GStrv beginnings_of(char *const *globs)
{
    GStrv beginnings = NULL;
    FOR_EACH_TEXT (glob, globs) {
        const char *colon = strrchr(glob, ':');
        size_t length =
            colon && colon > glob && colon[-1] != ':' ? (size_t)(colon - glob) : strlen(glob);
        g_autofree char *beginning = g_strdup_printf("%.*s*", (int)length, glob);
        strv_add(&beginnings, beginning);
    }
    return beginnings;
}

static bool set_filter(void *state G_GNUC_UNUSED, Execution *execution, GError **error)
{
    const BenchmarkRow *row = execution->row;
    if (!uses_cases(row, execution->arm))
        return true;
    const CaseFilter *filter = format_find_filter(row->benchmark->format, error);
    if (!filter)
        return false;
    g_auto(GStrv) named = beginnings_of(row->named_cases);
    char *const *open = execution->open_cases;
    g_autofree char *text = case_filter_text(filter, open ? open : named);
    execution->env = g_environ_setenv(execution->env, "cases", text, TRUE);
    if (filter->words)
        return true;

    /* This form is one word, whether or not the user has put quotes around it. */
    g_autoptr(GRegex) use = g_regex_new(USE, 0, 0, NULL);
    g_autofree char *written = execution->command;
    execution->command =
        g_regex_replace_literal(use, written, -1, 0, "${cases+\"$cases\"}", 0, error);
    return execution->command;
}

/* Whether a glob matches the reading's id, or a beginning of it that ends before a separator. */
static gboolean is_named(const void *data, const void *globs)
{
    const Reading *reading = data;
    if (!reading->case_name)
        return false;
    g_autofree char *id = reading_id(reading, NULL);
    for (char *end = id + strlen(id); end > id; end--) {
        if (*end && !strchr(":/-[", *end))
            continue;
        *end = '\0';
        if (text_matches(globs, id))
            return true;
    }
    return false;
}

static bool fail_none_named(const Readings *readings, char *const *globs, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    FOR_EACH (const Reading, reading, readings) {
        if (reading->case_name && g_hash_table_add(seen, reading->case_name))
            g_strv_builder_add(builder, reading->case_name);
    }
    g_auto(GStrv) cases = g_strv_builder_end(builder);
    g_autofree char *named = strv_summary(globs, 5), *found = strv_summary(cases, 5);
    return fail(error, "--only names none of its cases with %s; it has %s", named, found);
}

static bool keep_named(Readings *readings, char *const *globs, GError **error)
{
    if (!g_ptr_array_find_with_equal_func(readings, globs, is_named, NULL))
        return fail_none_named(readings, globs, error);
    for (guint i = readings->len; i-- > 0;) {
        if (!is_named(readings->pdata[i], globs))
            g_ptr_array_remove_index(readings, i);
    }
    return true;
}

/* Fails if the filter has lost a case that is still undecided. */
static bool check_open(const Execution *execution, GError **error)
{
    char *const *open = execution->open_cases;
    if (!open)
        return true;
    g_autoptr(GHashTable) found = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const Reading, reading, execution->readings)
        g_hash_table_add(found, reading->case_name ? reading->case_name : "");
    FOR_EACH_TEXT (name, open) {
        if (!g_hash_table_contains(found, name))
            return fail(error, "it left out %s", name);
    }
    return true;
}

static bool check_cases(void *state G_GNUC_UNUSED, Execution *execution, GError **error)
{
    char *const *globs = execution->row->named_cases;
    return (!globs || keep_named(execution->readings, globs, error)) &&
           check_open(execution, error);
}

const Probe probe_cases = {
    .wanted = wanted,
    .rehearses = true,
    .start = set_filter,
    .read = check_cases,
};
