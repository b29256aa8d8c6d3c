#include "gate/verdict/expectation.h"

#include "util/list.h"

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

void expectation_judge(Expectation *expectation, const CountRule *rule, bool merged)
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
