#include "config/tighten.h"

#include "config/differences.h"
#include "config/keys.h"
#include "gate/model/aliases.h"
#include "gate/verdict/amounts.h"
#include "util/list.h"

#include <math.h>

/* Each keep_ function makes its first argument as strict as its second, and says if it had to. */

static bool keep_smaller(double *head, double base)
{
    bool stricter = base < *head || (isnan(*head) && !isnan(base));
    *head = stricter ? base : *head;
    return stricter;
}

static bool keep_off(bool *head, bool base)
{
    bool stricter = *head && !base;
    *head = *head && base;
    return stricter;
}

static bool keep_larger(const Key *key, void *head, const void *base)
{
    bool stricter = key->type == KEY_FLAG     ? *(const bool *)base > *(bool *)head
                    : key->type == KEY_CHOICE ? *(const int *)base > *(int *)head
                                              : *(const double *)base > *(double *)head;
    size_t size = key->type == KEY_FLAG     ? sizeof(bool)
                  : key->type == KEY_CHOICE ? sizeof(int)
                                            : sizeof(double);
    if (stricter)
        memcpy(head, base, size);
    return stricter;
}

static bool adopt_text(char **head, const char *base)
{
    bool differed = g_strcmp0(*head, base) != 0;
    g_free(*head);
    *head = g_strdup(base);
    return differed;
}

static bool keep_text(char **head, const char *base, bool always)
{
    return base && (always || !*head) && adopt_text(head, base);
}

static bool keep_texts(GStrv *head, GStrv base, bool always)
{
    if ((!strv_empty(*head) && !always) || strv_equal(*head, base))
        return false;
    g_strfreev(*head);
    *head = g_strdupv(base);
    return true;
}

static bool keep_union(GStrv *head, GStrv base)
{
    bool added = false;
    FOR_EACH_TEXT (text, base) {
        added = added || !strv_has(*head, text);
        strv_add_once(head, text);
    }
    return added;
}

static bool keep_common(GStrv *head, GStrv base)
{
    g_auto(GStrv) all = g_steal_pointer(head);
    FOR_EACH_TEXT (text, all) {
        if (strv_has(base, text))
            strv_add(head, text);
    }
    return !strv_equal(all, *head);
}

static bool keep_by_table(const Key *key, void *head, const void *base)
{
    bool always = key->strictness == STRICT_BASE;
    switch (key->strictness) {
    case STRICT_SMALLER:
        return key->type == KEY_FLAG ? keep_off(head, *(const bool *)base)
                                     : keep_smaller(head, *(const double *)base);
    case STRICT_LARGER:
        return keep_larger(key, head, base);
    case STRICT_PRESENT:
    case STRICT_BASE:
        return key->type == KEY_TEXT ? keep_text(head, *(char *const *)base, always)
                                     : keep_texts(head, *(const GStrv *)base, always);
    case STRICT_UNION:
        return keep_union(head, *(const GStrv *)base);
    case STRICT_COMMON:
        return keep_common(head, *(const GStrv *)base);
    default:
        return false;
    }
}

/* A metric is gated if either config gates it: by its globs, or by default for want of any. */
static bool keep_gate(GateRules *head, const GateRules *base)
{
    head->by_default[SIDE_BASE] = !base->gate;
    return keep_union(&head->gate, base->gate) || (head->gate && !base->gate);
}

/* NaN stands for the benchmark's threshold. */
static Amount threshold_in(const char *text, const GateRules *rules)
{
    Amount amount;
    amount_parse(text ? text : "", AMOUNT_THRESHOLD, &amount);
    return isnan(amount.size) ? (Amount){rules->threshold, true} : amount;
}

/* Which amount is the stricter can depend on the metric, so the rules get both. Says whether one of
 * head's may be the looser. */
static bool keep_thresholds(GateRules *head, const GateRules *base)
{
    Facts *theirs = base->thresholds[SIDE_HEAD];
    head->thresholds[SIDE_BASE] = facts_copy(theirs);
    FOR_EACH (const Fact, entry, head->thresholds[SIDE_HEAD]) {
        const char *before = facts_get(theirs, entry->name);
        Amount now = threshold_in(entry->value, head), then = threshold_in(before, base);
        bool was_gated = before || !base->gate || metric_id_matches(entry->name, base->gate);
        if (was_gated && !amount_at_most(&now, &then))
            return true;
    }
    return false;
}

/* The rules get both sides' limits too. Whether a limit is a ceiling or a floor is not known until
 * its metric is, so any edit is reported as one that may be looser. */
static bool keep_limits(GateRules *head, const GateRules *base)
{
    Facts *theirs = base->limits[SIDE_HEAD];
    head->limits[SIDE_BASE] = theirs ? g_ptr_array_ref(theirs) : NULL;
    FOR_EACH (const Fact, entry, theirs) {
        if (g_strcmp0(entry->value, facts_get(head->limits[SIDE_HEAD], entry->name)) != 0)
            return true;
    }
    return false;
}

/* No tolerance at all is the strictest, and where only one part is given the other is 0. */
static bool keep_tolerance(Benchmark *head, const Benchmark *base)
{
    Tolerance *ours = &head->tolerance;
    Tolerance theirs = base->tolerance;
    if (!base->output || (isnan(ours->absolute) && isnan(ours->relative)))
        return false;
    bool absolute = ours->absolute > fmax(theirs.absolute, 0);
    bool relative = ours->relative > fmax(theirs.relative, 0);
    ours->absolute = absolute ? theirs.absolute : ours->absolute;
    ours->relative = relative ? theirs.relative : ours->relative;
    return absolute || relative;
}

/* Moves to head's list each item of base's that has no successor there. An alias that would fold
 * it into another item does not count. */
static guint keep_dropped(GPtrArray *head, GPtrArray *base, Facts *aliases)
{
    guint before = head->len;
    for (guint i = 0; i < base->len;) {
        const char *name = *(char **)base->pdata[i];
        g_autofree char *renamed = aliases_rename(aliases, name);
        if (settings_find(head, name) ||
            (settings_find(head, renamed) &&
             config_predecessor(base, renamed, aliases) == base->pdata[i])) {
            i++;
            continue;
        }
        if (aliases)
            g_ptr_array_remove(aliases, settings_find(aliases, name));
        g_ptr_array_add(head, g_ptr_array_steal_index(base, i));
    }
    return head->len - before;
}

/* A command that head changed may have no use for one of base's variables. */
static bool keep_matrix(Benchmark *head, Benchmark *base)
{
    bool added = false;
    FOR_EACH (Axis, axis, head->matrix) {
        const Axis *earlier = settings_find(base->matrix, axis->name);
        added |= earlier && keep_union(&axis->values, earlier->values);
    }
    bool same_command = g_strcmp0(head->run, base->run) == 0;
    return (same_command && keep_dropped(head->matrix, base->matrix, NULL)) || added;
}

/* A phase with `same_as` is never gated, so head may not add that to one of base's phases. */
static bool keep_phases(Benchmark *head, Benchmark *base, Facts *aliases)
{
    bool kept = false;
    FOR_EACH (Phase, phase, head->phases) {
        const Phase *earlier = config_predecessor(base->phases, phase->name, aliases);
        if (earlier && earlier->same_as) {
            kept |= keep_smaller(&phase->tolerance, earlier->tolerance);
        } else if (earlier && phase->same_as) {
            g_clear_pointer(&phase->same_as, g_free);
            kept = true;
        }
    }
    return keep_dropped(head->phases, base->phases, aliases) || kept;
}

static bool same_quantity(const char *a, const char *b)
{
    return !a || !b || g_str_equal(unit_parse(a).name, unit_parse(b).name);
}

/* Relabelling a number's unit would evade its limit, and reversing its direction would evade the
 * gate, so base's stand. A new pattern or field may change the scale, as from ms to µs. To change
 * the kind of quantity, head has to rename the metric. */
static bool keep_meaning(MetricSource *head, const MetricSource *base, GateRules *rules)
{
    bool kept = false;
    if (metric_sources_match(head, base) || !same_quantity(head->unit, base->unit)) {
        kept |= adopt_text(&head->pattern, base->pattern);
        kept |= adopt_text(&head->field, base->field);
        kept |= adopt_text(&head->unit, base->unit);
        kept |= adopt_text(&head->unit_field, base->unit_field);
    }
    if (head->better == base->better)
        return kept;
    g_autofree char *glob = g_strconcat("*:", head->name, NULL);
    if (!base->better)
        strv_add(head->better == BETTER_HIGHER ? &rules->newly_higher : &rules->newly_lower, glob);
    head->better = base->better;
    return true;
}

static bool keep_metrics(Benchmark *head, Benchmark *base, Facts *aliases)
{
    bool kept = false;
    FOR_EACH (MetricSource, source, head->metrics) {
        const MetricSource *earlier = config_predecessor(base->metrics, source->name, aliases);
        kept |= earlier && keep_meaning(source, earlier, &head->rules);
    }
    if (benchmark_reads(base, READS_FIELD) && g_strcmp0(head->format, base->format) != 0)
        return kept;
    guint dropped = keep_dropped(head->metrics, base->metrics, aliases);
    for (guint i = head->metrics->len - dropped; i < head->metrics->len; i++)
        ((MetricSource *)head->metrics->pdata[i])->only = SIDE_BASE;
    return kept || dropped;
}

typedef enum { WALL_SHOWN, WALL_BACKSTOP, WALL_GATED } WallRole;

static WallRole default_wall_role(const Benchmark *benchmark)
{
    if (benchmark_reports(benchmark) || benchmark->rules.iterations == ITERATIONS_ADAPTIVE)
        return WALL_SHOWN;
    return benchmark->gpu || benchmark->phases->len ? WALL_BACKSTOP : WALL_GATED;
}

/* Adding `format`, `metrics`, `phases` or `gpu` would take wall time out of the gate, or widen its
 * limit. */
static bool keep_wall(Benchmark *head, const Benchmark *base)
{
    if (base->rules.gate || default_wall_role(head) >= default_wall_role(base))
        return false;
    facts_set(head->rules.thresholds[SIDE_BASE], "wall", "");
    return keep_union(&head->rules.gate, (char *[]){"wall", NULL});
}

/* Base's reader suits head's command only if that is still the same command. */
static bool keep_format(Benchmark *head, const Benchmark *base)
{
    if (g_strcmp0(head->run, base->run) != 0 || !keep_text(&head->format, base->format, false))
        return false;
    keep_text(&head->results, base->results, false);
    head->cases = g_strdupv(base->cases);
    head->repeated = base->repeated;
    return true;
}

/* Adding `range` would hide the kernels outside it. */
static bool keep_whole_trace(Benchmark *head, const Benchmark *base)
{
    return base->gpu && !base->range && keep_common(&head->range, NULL);
}

/* Turning a direction round would make every slowdown an improvement. */
static bool keep_directions(GStrv *head, GStrv *newly, GStrv base)
{
    *newly = g_strdupv(*head);
    keep_common(head, base);
    return keep_union(head, base);
}

/* `iterations: adaptive` would take total times out of the gate. */
static bool keep_totals(GateRules *head, const GateRules *base)
{
    bool relaxed = head->iterations == ITERATIONS_ADAPTIVE && base->iterations != head->iterations;
    head->iterations = relaxed ? base->iterations : head->iterations;
    return relaxed;
}

static void tighten_benchmark(Benchmark *head, Benchmark *base, Facts *aliases, GStrv *notes)
{
    FOR_EACH_KEY (key, &benchmark_section)
        config_note_if(keep_by_table(key, key_slot(key, head), key_slot(key, base)), notes,
                       key->name, head);

    GateRules *ours = &head->rules;
    const GateRules *theirs = &base->rules;
    bool gpu_threshold = keep_smaller(&ours->gpu_threshold, theirs->gpu_threshold);
    bool threshold = keep_smaller(&ours->threshold, theirs->threshold);
    config_note_if(threshold || (gpu_threshold && head->gpu), notes, "threshold", head);
    config_note_if(keep_gate(ours, theirs), notes, "gate", head);
    config_note_if(keep_thresholds(ours, theirs), notes, "gate", head);
    config_note_if(keep_limits(ours, theirs), notes, "limits", head);
    config_note_if(keep_directions(&ours->higher, &ours->newly_higher, theirs->higher), notes,
                   "higher_is_better", head);
    config_note_if(keep_directions(&ours->lower, &ours->newly_lower, theirs->lower), notes,
                   "lower_is_better", head);
    config_note_if(keep_totals(ours, theirs), notes, "iterations", head);
    config_note_if(keep_whole_trace(head, base), notes, "range", head);
    config_note_if(keep_tolerance(head, base), notes, "tolerance", head);
    config_note_if(keep_matrix(head, base), notes, "matrix", head);
    config_note_if(keep_format(head, base), notes, "format", head);
    if (base->cases && !strv_equal(head->cases, base->cases))
        head->former_cases = base->cases; /* for which base's globs were written */
    config_note_if(keep_wall(head, base), notes, "gate", head);
    config_note_if(keep_metrics(head, base, aliases), notes, "metrics", head);
    config_note_if(keep_phases(head, base, aliases), notes, "phases", head);
}

GStrv config_tighten(Config *head, Config *base)
{
    GStrv notes = NULL;
    FOR_EACH_KEY (key, &config_section)
        config_note_if(keep_by_table(key, key_slot(key, head), key_slot(key, base)), &notes,
                       key->name, NULL);
    FOR_EACH (Benchmark, benchmark, head->benchmarks) {
        Benchmark *earlier = config_counterpart(benchmark, head, base);
        if (earlier)
            tighten_benchmark(benchmark, earlier, head->aliases, &notes);
    }

    guint dropped = keep_dropped(head->benchmarks, base->benchmarks, head->aliases);
    for (guint i = head->benchmarks->len - dropped; i < head->benchmarks->len; i++) {
        Benchmark *benchmark = head->benchmarks->pdata[i];
        g_autofree char *note = g_strconcat("the dropped benchmark ", benchmark->name, NULL);
        benchmark->only = SIDE_BASE;
        strv_add(&notes, note);
    }
    return notes;
}
