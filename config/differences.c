#include "config/differences.h"

#include "config/keys.h"
#include "gate/model/aliases.h"
#include "util/list.h"

void *config_predecessor(const GPtrArray *base, const char *name, const Facts *aliases)
{
    void *namesake = settings_find(base, name);
    FOR_EACH (void, item, namesake ? NULL : base) {
        g_autofree char *renamed = aliases_rename(aliases, *(char **)item);
        if (g_str_equal(renamed, name))
            return item;
    }
    return namesake;
}

bool metric_sources_match(const MetricSource *a, const MetricSource *b)
{
    return g_strcmp0(a->pattern, b->pattern) == 0 && g_strcmp0(a->field, b->field) == 0;
}

void config_note_if(bool affected, GStrv *notes, const char *key, const Benchmark *benchmark)
{
    g_autofree char *note = benchmark ? g_strdup_printf("`%s` of %s", key, benchmark->name)
                                      : g_strdup_printf("`%s`", key);
    if (affected)
        strv_add_once(notes, note);
}

Benchmark *config_counterpart(const Benchmark *benchmark, const Config *head, const Config *base)
{
    return config_predecessor(base->benchmarks, benchmark->name, head->aliases);
}

static bool same_wording(const Phase *a, const Phase *b)
{
    return g_str_equal(a->pattern, b->pattern) && g_strcmp0(a->log, b->log) == 0;
}

static void add_former_wordings(Benchmark *head, const Benchmark *base, const Facts *aliases)
{
    const Key *key = section_key(&benchmark_section, "phases");
    for (guint i = 0, count = head->phases->len; i < count; i++) {
        const Phase *phase = head->phases->pdata[i];
        const Phase *earlier = config_predecessor(base->phases, phase->name, aliases);
        if (!earlier || same_wording(phase, earlier))
            continue;
        Phase *former = settings_append(key, head->phases, phase->name);
        former->pattern = g_strdup(earlier->pattern);
        former->log = g_strdup(earlier->log);
        former->unit = g_strdup(earlier->unit);
        former->successor = phase;
    }
}

static void relate_metrics(Benchmark *head, const Benchmark *base, const Facts *aliases)
{
    const Key *key = section_key(&benchmark_section, "metrics");
    for (guint i = 0, count = head->metrics->len; i < count; i++) {
        MetricSource *source = head->metrics->pdata[i];
        const MetricSource *earlier = config_predecessor(base->metrics, source->name, aliases);
        source->only = earlier && metric_sources_match(source, earlier) ? SIDE_COUNT : SIDE_HEAD;
        if (!earlier || source->only == SIDE_COUNT)
            continue;
        MetricSource *former = settings_append(key, head->metrics, source->name);
        former->pattern = g_strdup(earlier->pattern);
        former->field = g_strdup(earlier->field);
        former->unit_field = g_strdup(earlier->unit_field);
        former->unit = g_strdup(earlier->unit);
        former->better = earlier->better;
        former->only = SIDE_BASE;
    }
}

void config_relate(Config *head, const Config *base)
{
    FOR_EACH (Benchmark, benchmark, head->benchmarks) {
        const Benchmark *earlier = config_counterpart(benchmark, head, base);
        if (!earlier) {
            benchmark->only = SIDE_HEAD;
            continue;
        }
        add_former_wordings(benchmark, earlier, head->aliases);
        relate_metrics(benchmark, earlier, head->aliases);
    }
}

static bool same_facts(const Facts *a, const Facts *b)
{
    FOR_EACH (const Fact, fact, a) {
        if (g_strcmp0(fact->value, facts_get(b, fact->name)) != 0)
            return false;
    }
    return (a ? a->len : 0) == (b ? b->len : 0);
}

static bool same_phases(const Benchmark *head, const Benchmark *base, const Facts *aliases)
{
    FOR_EACH (const Phase, phase, head->phases) {
        const Phase *earlier = config_predecessor(base->phases, phase->name, aliases);
        if (earlier && !same_wording(phase, earlier))
            return false;
    }
    return true;
}

static bool same_metrics(const Benchmark *head, const Benchmark *base, const Facts *aliases)
{
    FOR_EACH (const MetricSource, source, head->metrics) {
        const MetricSource *earlier = config_predecessor(base->metrics, source->name, aliases);
        if (earlier && !metric_sources_match(source, earlier))
            return false;
    }
    return true;
}

static bool same_service(const Service *a, const Service *b)
{
    return !g_strcmp0(a->start, b->start) && !g_strcmp0(a->warmup, b->warmup) &&
           a->reuse == b->reuse;
}

static void note_differences(const Benchmark *head, const Benchmark *base, const Facts *aliases,
                             GStrv *notes)
{
    config_note_if(g_strcmp0(head->run, base->run), notes, "run", head);
    config_note_if(!same_facts(head->env, base->env), notes, "env", head);
    config_note_if(g_strcmp0(head->prepare, base->prepare), notes, "prepare", head);
    config_note_if(g_strcmp0(head->before, base->before), notes, "before", head);
    config_note_if(g_strcmp0(head->results, base->results), notes, "results", head);
    config_note_if(!same_service(&head->service, &base->service), notes, "service", head);
    config_note_if(!strv_equal(head->range, base->range), notes, "range", head);
    config_note_if(head->cold_cache != base->cold_cache, notes, "cold_cache", head);
    config_note_if(head->rules.iterations != base->rules.iterations, notes, "iterations", head);
    config_note_if(!strv_equal(head->cases, base->cases) || head->repeated != base->repeated, notes,
                   "cases", head);
    config_note_if(!same_metrics(head, base, aliases), notes, "metrics", head);
    config_note_if(!same_phases(head, base, aliases), notes, "phases", head);
}

GStrv config_work_differences(const Config *head, const Config *base)
{
    GStrv notes = NULL;
    config_note_if(!same_facts(head->env, base->env), &notes, "env", NULL);
    config_note_if(g_strcmp0(head->prepare, base->prepare), &notes, "prepare", NULL);
    config_note_if(!same_facts(head->inputs, base->inputs), &notes, "inputs", NULL);
    FOR_EACH (const Benchmark, benchmark, head->benchmarks) {
        const Benchmark *earlier = config_counterpart(benchmark, head, base);
        if (earlier)
            note_differences(benchmark, earlier, head->aliases, &notes);
    }
    return notes;
}

GStrv config_differences(const Config *head, const Config *base)
{
    GStrv notes = config_work_differences(head, base);
    config_note_if(g_strcmp0(head->build, base->build), &notes, "build", NULL);
    config_note_if(!strv_equal(head->artifacts, base->artifacts), &notes, "artifacts", NULL);
    config_note_if(!head->submodules != !base->submodules ||
                       !strv_equal(head->submodules, base->submodules),
                   &notes, "submodules", NULL);
    config_note_if(g_strcmp0(head->test, base->test), &notes, "test", NULL);
    config_note_if(head->virtualenv != base->virtualenv, &notes, "virtualenv", NULL);
    return notes;
}
