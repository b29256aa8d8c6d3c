/* `expect:` rules: the author says what the change does to the generated code, and we count. */
#include "engine/stages.h"

#include "runner/process/process.h"
#include "util/list.h"
#include "util/text.h"

#include <sys/wait.h>

static bool count_matches(const char *pattern, const GString *output, gint64 *count, GError **error)
{
    g_autofree char *text = text_decode(output->str, output->len);
    g_autoptr(GRegex) regex = g_regex_new(pattern, CONFIG_PATTERN_FLAGS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GError) cause = NULL;
    bool found = g_regex_match_full(regex, text, -1, 0, G_REGEX_MATCH_NOTEMPTY, &match, &cause);
    for (*count = 0; found; ++*count)
        found = g_match_info_next(match, &cause);
    return !cause || fail(error, "%s", cause->message);
}

/* How a command that ends in grep says that it found nothing. */
static bool found_nothing(const Expect *rule, const Outcome *outcome)
{
    return strstr(rule->run, "grep") && outcome->status == W_EXITCODE(1, 0) && !outcome->out->len &&
           !outcome->err->len;
}

static bool count_at(SideDir *dir, const Expect *rule, double timeout, gint64 *count,
                     GError **error)
{
    g_auto(GStrv) env = side_dir_environment(dir);
    g_auto(Outcome) outcome = {0};
    Process process = {rule->run, .directory = dir->tree, .env = env, .timeout = timeout};
    if (!side_dir_enter(dir, error) ||
        (!process_run(&process, &outcome, error) && !found_nothing(rule, &outcome)))
        return false;
    g_clear_error(error);
    if (outcome.truncated)
        return fail(error, "`%s` prints more than %zu MiB; pipe it through grep", rule->run,
                    CAPTURE_LIMIT >> 20);
    return count_matches(rule->pattern, outcome.out, count, error);
}

/* Whether the rule is about an earlier change: base has it too, and base's count is one that the
 * change could have led to. */
static bool is_merged(const Pipeline *pipeline, const Expect *rule, gint64 on_base)
{
    const Config *base = pipeline->recipes[SIDE_BASE];
    if (base == pipeline->config || pipeline->request->expect_change ||
        strv_empty(pipeline->comparison->sides[SIDE_BASE].parents) ||
        (rule->wants.change == TREND_MORE && on_base == 0))
        return false;
    FOR_EACH (const Expect, old, base->expect) {
        if (g_str_equal(old->run, rule->run) && g_str_equal(old->pattern, rule->pattern) &&
            memcmp(&old->wants, &rule->wants, sizeof old->wants) == 0)
            return true;
    }
    return false;
}

static bool check(Pipeline *pipeline, const Expect *rule, GError **error)
{
    const char *name = rule->name ? rule->name : rule->pattern;
    gint64 count[SIDE_COUNT];
    FOR_EACH_SIDE (side) {
        if (!count_at(pipeline->dirs[side], rule, pipeline->config->build_timeout, &count[side],
                      error))
            return fail_within(error, "expect `%s` on %s: ", name, side_names[side]);
    }
    Comparison *comparison = pipeline->comparison;
    Expectation *expectation = record_append(comparison->artifacts.expectations, &expectation_type);
    expectation->name = g_strdup(name);
    memcpy(expectation->count, count, sizeof count);
    expectation_judge(expectation, &rule->wants, is_merged(pipeline, rule, count[SIDE_BASE]));
    if (!expectation->met)
        comparison_report(comparison, SEVERITY_INVALID, NULL,
                          "expect `%s` is not met: wanted %s, and counted %" G_GINT64_FORMAT
                          " on base and %" G_GINT64_FORMAT " on head",
                          name, expectation->wanted, count[SIDE_BASE], count[SIDE_HEAD]);
    return true;
}

bool stage_expect(Pipeline *pipeline, GError **error)
{
    FOR_EACH (const Expect, rule, pipeline->config->expect) {
        if (!check(pipeline, rule, error))
            return false;
    }
    return true;
}
