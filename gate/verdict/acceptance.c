#include "gate/verdict/acceptance.h"

#include "gate/verdict/parts.h"
#include "util/list.h"
#include "util/text.h"

#include <math.h>

#define MOST_WAIVERS 1000
#define LONGEST_SUGGESTED 110
#define MOST_GLOB_WORDS 32

/* Lets a change that is the limit but for rounding count as within it. */
#define ROUNDING 1e-9

#define WAIVER_SYNTAX                                                                              \
    "^\\s*(?|\"([^\"]+)\"|'([^']+)'|`([^`]+)`|(\\S+))"                                             \
    "\\s+(?:\\+?(\\d+(?:\\.\\d+)?|\\.\\d+)\\s?%|(output)|(removed)|(harness))[:,]?\\s+(\\S.*)"
enum { PART_GLOB = 1, PART_PERCENT, PART_OUTPUT, PART_REMOVED, PART_HARNESS, PART_REASON };

static void waiver_free(void *data)
{
    Waiver *waiver = data;
    g_free(waiver->glob);
    g_free(waiver->reason);
    g_free(waiver);
}

Waivers *waivers_new(void)
{
    return g_ptr_array_new_with_free_func(waiver_free);
}

bool waivers_add(Waivers *waivers, const char *text, GError **error)
{
    if (waivers->len == MOST_WAIVERS)
        return fail(error, "more than the limit of %d acceptances", MOST_WAIVERS);
    g_autofree char *inert = g_strstrip(text_inert(text));
    g_autoptr(GRegex) spaces = g_regex_new(" +", 0, 0, NULL);
    g_autofree char *line = g_regex_replace_literal(spaces, inert, -1, 0, " ", 0, NULL);
    g_autoptr(GRegex) syntax = g_regex_new(WAIVER_SYNTAX, G_REGEX_CASELESS, 0, NULL);
    g_auto(GStrv) parts = regex_groups(syntax, line);
    if (!parts)
        return fail(error,
                    "cannot accept `%s`: write a metric glob, a limit (a percentage, `output`, "
                    "`removed` or `harness`) and a reason, as in `decode* 8%% bounds checks`",
                    line);

    Waiver waiver = {
        .kind = *parts[PART_OUTPUT]    ? WAIVE_OUTPUT
                : *parts[PART_REMOVED] ? WAIVE_REMOVAL
                : *parts[PART_HARNESS] ? WAIVE_HARNESS
                                       : WAIVE_REGRESSION,
        .glob = g_strdup(parts[PART_GLOB]),
        .limit = g_ascii_strtod(parts[PART_PERCENT], NULL) / 100,
        .reason = g_strdup(parts[PART_REASON]),
    };
    g_ptr_array_add(waivers, g_memdup2(&waiver, sizeof waiver));
    return true;
}

bool waivers_add_trailers(Waivers *waivers, const char *message, GError **error)
{
    /* As in git, the key's case is free, blanks may follow it, and indented lines continue the
     * value. */
    g_autoptr(GRegex) trailer = g_regex_new("^" WAIVER_TRAILER "[ \\t]*:(.*(?:\\n[ \\t]+\\S.*)*)",
                                            G_REGEX_CASELESS | G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *text = text_decode(message, strlen(message));
    bool readable = true;
    FOR_EACH_MATCH (match, trailer, text) {
        g_autofree char *value = g_match_info_fetch(match, 1);
        readable &= waivers_add(waivers, value, readable ? error : NULL);
    }
    return readable;
}

/* A benchmark's output goes by the name of a metric that it could have had. */
static bool names_output(const Waiver *waiver, const char *benchmark)
{
    g_autofree char *id = g_strconcat(benchmark, ":output", NULL);
    return metric_id_matches_one(id, waiver->glob);
}

static double worse_end(const Metric *metric)
{
    return metric->better == BETTER_HIGHER ? -metric->low : metric->high;
}

/* An intended change near the threshold may stay inconclusive, which can fail a run too. */
static bool surely_within(const Waiver *waiver, const Metric *metric)
{
    return metric->gated && metric->verdict == VERDICT_INCONCLUSIVE &&
           metric_worsening(metric) > 0 && worse_end(metric) <= waiver->limit;
}

/* Which of two clocks decides depends on the day's noise, so naming one accepts both. */
static bool names_either_clock(const Waiver *waiver, const Metric *metric)
{
    g_autofree char *other = metric_other_clock(metric);
    return metric_id_matches_one(metric->id, waiver->glob) ||
           (other && metric_id_matches_one(other, waiver->glob));
}

/* Of those that speak of the way in which this metric fails, the most generous. */
static const Waiver *waiver_for_metric(const Waivers *waivers, const Metric *metric)
{
    bool lost = metric->gated && metric->source == SOURCE_PHASE && isnan(metric->value[SIDE_HEAD]);
    WaiverKind kind = lost || metric->verdict == VERDICT_REMOVED ? WAIVE_REMOVAL : WAIVE_REGRESSION;
    const Waiver *best = NULL;
    FOR_EACH (const Waiver, waiver, waivers) {
        if (waiver->kind == kind &&
            (lost || metric_fails(metric) || surely_within(waiver, metric)) &&
            names_either_clock(waiver, metric) && (!best || waiver->limit > best->limit))
            best = waiver;
    }
    return best;
}

static bool output_can_be_waived(const Finding *finding)
{
    return finding->about_output && finding->benchmark && finding->severity == SEVERITY_INVALID;
}

static const Waiver *waiver_for_finding(const Waivers *waivers, const Finding *finding)
{
    if (!output_can_be_waived(finding))
        return NULL;
    FOR_EACH (const Waiver, waiver, waivers) {
        if (waiver->kind == WAIVE_OUTPUT && names_output(waiver, finding->benchmark))
            return waiver;
    }
    return NULL;
}

bool waivers_needed(const Waivers *waivers, const Comparison *comparison)
{
    FOR_EACH (const Metric, metric, comparison->metrics) {
        if (waiver_for_metric(waivers, metric))
            return true;
    }
    FOR_EACH (const Finding, finding, comparison->findings) {
        if (waiver_for_finding(waivers, finding))
            return true;
    }
    return false;
}

/* A change from zero has no percentage, so no limit covers it. */
static void waive_metric(const Waiver *waiver, Metric *metric)
{
    if (waiver->kind == WAIVE_REMOVAL || fabs(metric->change) <= waiver->limit + ROUNDING) {
        metric->verdict = VERDICT_ACCEPTED;
        metric_set_note(metric, "%s", waiver->reason);
    } else {
        metric_set_note(metric, "beyond the %g%% accepted for: %s", waiver->limit * 100,
                        waiver->reason);
    }
}

static void waive_finding(const Waiver *waiver, Finding *finding)
{
    g_autofree char *message = finding->message;
    finding->message = g_strdup_printf("%s (accepted: %s)", message, waiver->reason);
    finding->severity = SEVERITY_NOTE;
}

/* The whole whose verdict this part's follows, or NULL. A limit of its own has to be named. */
static const Metric *leader_of(GHashTable *wholes, const Metric *part)
{
    bool follows = part->gated && part->verdict == VERDICT_REGRESSION && !part->beyond_limit;
    return follows ? g_hash_table_lookup(wholes, part) : NULL;
}

static void waive_parts(const GPtrArray *metrics)
{
    g_autoptr(GHashTable) wholes = parts_index(metrics);
    FOR_EACH (Metric, metric, metrics) {
        const Metric *whole = leader_of(wholes, metric);
        if (whole && whole->verdict == VERDICT_ACCEPTED) {
            metric->verdict = VERDICT_ACCEPTED;
            metric_set_note(metric, "%s", whole->note);
        }
    }
}

void waivers_apply(const Waivers *waivers, Comparison *comparison)
{
    FOR_EACH (Metric, metric, comparison->metrics) {
        const Waiver *waiver = waiver_for_metric(waivers, metric);
        if (waiver)
            waive_metric(waiver, metric);
    }
    waive_parts(comparison->metrics);
    FOR_EACH (Finding, finding, comparison->findings) {
        const Waiver *waiver = waiver_for_finding(waivers, finding);
        if (waiver)
            waive_finding(waiver, finding);
    }
}

static bool names_anything(const Waiver *waiver, const Comparison *comparison)
{
    FOR_EACH (const Metric, metric, comparison->metrics) {
        if (metric_id_matches_one(metric->id, waiver->glob))
            return true;
    }
    FOR_EACH (const BenchmarkRun, run, comparison->benchmarks) {
        if (names_output(waiver, run->name))
            return true;
    }
    return false;
}

void waivers_report_strays(const Waivers *waivers, Comparison *comparison)
{
    FOR_EACH (const Waiver, waiver, waivers) {
        if (waiver->kind != WAIVE_HARNESS && !names_anything(waiver, comparison))
            comparison_report(comparison, SEVERITY_WARNING, NULL,
                              "the acceptance of `%s` matches no metric", waiver->glob);
    }
}

/* A name as one word that matches it, and that a report can show whole as code. */
static void suggest(GStrv *texts, const char *name, const char *limit)
{
    g_autofree char *inert = text_inert(name);
    g_autofree char *shortened = text_shorten(g_strdelimit(inert, " `'\"", '?'), LONGEST_SUGGESTED);
    g_autoptr(GString) text = g_string_new(shortened);
    g_string_replace(text, "…", "*", 0);
    g_string_append_printf(text, " %s", limit);
    strv_add_once(texts, text->str);
}

static bool matches_all(const char *glob, const GPtrArray *names)
{
    FOR_EACH (const char, name, names) {
        if (!g_pattern_match_simple(glob, name))
            return false;
    }
    return true;
}

/* The first character of the first name at which another name differs, or else its last. */
static const char *first_difference(const GPtrArray *names)
{
    const char *first = names->pdata[0];
    size_t shared = strlen(first);
    FOR_EACH (const char, name, names) {
        size_t same = 0;
        while (same < shared && first[same + 1] && first[same] == name[same])
            same++;
        shared = same;
    }
    return g_utf8_find_prev_char(first, first + shared + 1);
}

/* The first name, with a star for the words, or the end of one, that the others do not share. */
static char *common_glob(const GPtrArray *names)
{
    const char *first = names->pdata[0], *word = first_difference(names);
    g_autoptr(GString) glob = g_string_new_len(first, word - first);
    for (guint count = 1; *word; count++) {
        size_t length = count < MOST_GLOB_WORDS ? strcspn(word, "/,:") : strlen(word);
        length += word[length] != '\0';
        g_autofree char *longer =
            g_strdup_printf("%s%.*s%s", glob->str, (int)length, word, word[length] ? "*" : "");
        if (matches_all(longer, names))
            g_string_append_len(glob, word, (gssize)length);
        else if (!g_str_has_suffix(glob->str, "*"))
            g_string_append_c(glob, '*');
        word += length;
    }
    return g_strdup(glob->str);
}

/* The next run will measure afresh, so the limit leaves room for the whole interval. */
static double limit_for(const Metric *metric)
{
    return floor(100 * fmax(worse_end(metric), fabs(metric->change)) + ROUNDING) + 1;
}

static void suggest_for_names(GStrv *texts, const GPtrArray *names, const char *limit, guint most)
{
    if (names->len > most) {
        g_autofree char *glob = common_glob(names);
        suggest(texts, glob, limit);
        return;
    }
    FOR_EACH (const char, name, names)
        suggest(texts, name, limit);
}

static void suggest_for_regressions(GStrv *texts, const GPtrArray *metrics, guint most)
{
    guint together = metrics->len > most ? metrics->len : 1;
    for (guint first = 0; first < metrics->len; first += together) {
        g_autoptr(GPtrArray) ids = g_ptr_array_new();
        double largest = 0;
        for (guint i = first; i < first + together; i++) {
            const Metric *metric = metrics->pdata[i];
            g_ptr_array_add(ids, metric->id);
            largest = fmax(largest, limit_for(metric));
        }
        g_autofree char *limit = g_strdup_printf("%.0f%%", largest);
        suggest_for_names(texts, ids, limit, 1);
    }
}

GStrv waivers_suggest(const Comparison *comparison, guint most)
{
    g_autoptr(GPtrArray) outputs = g_ptr_array_new();
    FOR_EACH (const Finding, finding, comparison->findings) {
        if (output_can_be_waived(finding))
            g_ptr_array_add(outputs, finding->benchmark);
    }
    g_autoptr(GPtrArray) removed = g_ptr_array_new(), worse = g_ptr_array_new();
    g_autoptr(GHashTable) wholes = parts_index(comparison->metrics);
    FOR_EACH (Metric, metric, comparison->metrics) {
        const Metric *whole = leader_of(wholes, metric);
        if (!metric_fails(metric) || (whole && metric_fails(whole)))
            continue;
        if (metric->verdict == VERDICT_REMOVED)
            g_ptr_array_add(removed, metric->id);
        else if (isfinite(limit_for(metric)))
            g_ptr_array_add(worse, metric);
    }
    GStrv texts = NULL;
    suggest_for_names(&texts, outputs, "output", most);
    suggest_for_names(&texts, removed, "removed", most);
    suggest_for_regressions(&texts, worse, most);
    return texts;
}
