/* `expect:` rules: the author says what the change does to the generated code, and we count. */
#include "cli/stages.h"

#include "runner/process.h"
#include "util/list.h"
#include "util/text.h"

#include <sys/wait.h>

/* As written, and once merged: the change is then in base too, and need only stay. */
static const char *const trend_words[][2] = {
    [TREND_MORE] = {"more", "no fewer"},
    [TREND_FEWER] = {"fewer", "no more"},
    [TREND_SAME] = {"same", "same"},
    [TREND_DIFFERENT] = {"different", NULL},
};

static bool trend_holds(Trend trend, gint64 growth)
{
    const bool holds[] = {
        [TREND_UNSTATED] = true,    [TREND_MORE] = growth > 0,       [TREND_FEWER] = growth < 0,
        [TREND_SAME] = growth == 0, [TREND_DIFFERENT] = growth != 0,
    };
    return holds[trend];
}

static gint64 count_matches(const char *pattern, const GString *output)
{
    g_autofree char *text = text_decode(output->str, output->len);
    g_autoptr(GRegex) regex = g_regex_new(pattern, CONFIG_PATTERN_FLAGS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    gint64 count = 0;
    g_regex_match(regex, text, G_REGEX_MATCH_NOTEMPTY, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL))
        count++;
    return count;
}

/* How a command that ends in grep says that it found nothing. */
static bool found_nothing(const Expect *rule, const Outcome *outcome)
{
    return strstr(rule->run, "grep") && outcome->status == W_EXITCODE(1, 0) && !outcome->out->len &&
           !outcome->err->len;
}

static bool count_at(Site *site, const Expect *rule, double timeout, gint64 *count, GError **error)
{
    g_auto(GStrv) env = site_environment(site);
    g_auto(Outcome) outcome = {0};
    Process process = {rule->run, .directory = site->tree, .env = env, .timeout = timeout};
    if (!site_enter(site, error) ||
        (!process_run(&process, &outcome, error) && !found_nothing(rule, &outcome)))
        return false;
    g_clear_error(error);
    *count = count_matches(rule->pattern, outcome.out);
    return !outcome.truncated || fail(error, "`%s` prints more than %zu MiB; pipe it through grep",
                                      rule->run, CAPTURE_LIMIT >> 20);
}

/* Whether base has the rule, and can have the change that it asks for. */
static bool is_merged(const Pipeline *pipeline, const Expect *rule, gint64 on_base)
{
    const Config *base = pipeline->recipes[SIDE_BASE];
    if (base == pipeline->config || pipeline->request->expect_change ||
        strv_empty(pipeline->comparison->sides[SIDE_BASE].parents) ||
        (rule->change == TREND_MORE && on_base == 0))
        return false;
    FOR_EACH (const Expect, old, base->expect) {
        if (g_str_equal(old->run, rule->run) && g_str_equal(old->pattern, rule->pattern) &&
            old->change == rule->change && memcmp(old->count, rule->count, sizeof old->count) == 0)
            return true;
    }
    return false;
}

static void judge(Expectation *expectation, const Expect *rule, bool merged)
{
    const gint64 *count = expectation->count;
    gint64 growth = count[SIDE_HEAD] - count[SIDE_BASE];
    bool bare =
        rule->change == TREND_UNSTATED && rule->count[SIDE_BASE] < 0 && rule->count[SIDE_HEAD] < 0;
    Trend trend = bare ? TREND_DIFFERENT : rule->change;
    const char *words = trend_words[trend][merged];
    g_auto(GStrv) wanted = NULL;
    expectation->met = trend_holds(trend, growth) || (merged && growth == 0);
    if (words)
        strv_add(&wanted, words);
    FOR_EACH_SIDE (side) {
        if (rule->count[side] < 0 || (merged && side == SIDE_BASE))
            continue;
        g_autofree char *exact = g_strdup_printf("%s %d", side_names[side], rule->count[side]);
        strv_add(&wanted, exact);
        expectation->met = expectation->met && count[side] == rule->count[side];
    }
    expectation->wanted =
        wanted ? g_strjoinv(", ", wanted) : g_strdup("nothing: base has this rule");
}

static bool check(Pipeline *pipeline, const Expect *rule, GError **error)
{
    const char *name = rule->name ? rule->name : rule->pattern;
    gint64 count[SIDE_COUNT];
    FOR_EACH_SIDE (side) {
        if (!count_at(pipeline->sites[side], rule, pipeline->config->build_timeout, &count[side],
                      error))
            return fail_within(error, "expect `%s` on %s: ", name, side_names[side]);
    }
    Comparison *comparison = pipeline->comparison;
    Expectation *expectation = record_append(comparison->artifacts.expectations, &expectation_type);
    expectation->name = g_strdup(name);
    memcpy(expectation->count, count, sizeof count);
    judge(expectation, rule, is_merged(pipeline, rule, count[SIDE_BASE]));
    if (!expectation->met)
        comparison_report(comparison, SEVERITY_INVALID, NULL,
                          "expect `%s` is not met: wanted %s, and counted %" G_GINT64_FORMAT
                          " on base and %" G_GINT64_FORMAT " on head",
                          name, expectation->wanted, count[SIDE_BASE], count[SIDE_HEAD]);
    return true;
}

bool stage_expect(Pipeline *pipeline, GError **error)
{
    if (pipeline->request->kind == KIND_CALIBRATE)
        return true;
    FOR_EACH (const Expect, rule, pipeline->config->expect) {
        if (!check(pipeline, rule, error))
            return false;
    }
    return true;
}
