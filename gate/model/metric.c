#include "gate/model/metric.h"

#include "util/list.h"
#include "util/text.h"

#include <math.h>

const char *const side_names[] = {"base", "head", NULL};
const char *const verdict_names[] = {"inconclusive", "unchanged", "regression", "improvement",
                                     "accepted",     "new",       "removed",    NULL};
static const char *const source_names[] = {"process", "harness", "phase",    "device",
                                           "range",   "kernel",  "artifact", NULL};

static const Field samples_fields[] = {
    SIDE_FIELDS(Samples, values, "", FIELD_NUMBERS),
    FIELD(Samples, first, FIELD_CHOICES, .choices = side_names),
    {0},
};
static const RecordType samples_type = {sizeof(Samples), samples_fields};

static const Field metric_fields[] = {
    FIELD(Metric, id, FIELD_TEXT, .required = true),
    FIELD(Metric, label, FIELD_TEXT),
    FIELD(Metric, benchmark, FIELD_TEXT),
    FIELD(Metric, unit, FIELD_TEXT, .required = true),
    FIELD(Metric, better, FIELD_CHOICE, .choices = better_names),
    FIELD(Metric, gated, FIELD_FLAG, .required = true),
    FIELD(Metric, verdict, FIELD_CHOICE, .required = true, .choices = verdict_names),
    FIELD(Metric, note, FIELD_TEXT),
    FIELD(Metric, cause, FIELD_TEXT),
    FIELD(Metric, unverified, FIELD_TEXT),
    SIDE_FIELDS(Metric, value, "", FIELD_NUMBER),
    FIELD(Metric, change, FIELD_NUMBER),
    FIELD(Metric, low, FIELD_NUMBER),
    FIELD(Metric, high, FIELD_NUMBER),
    FIELD(Metric, difference, FIELD_NUMBER),
    SIDE_FIELDS(Metric, spread, "_spread", FIELD_NUMBER),
    FIELD(Metric, unbiased, FIELD_NUMBER),
    FIELD(Metric, visible, FIELD_NUMBER),
    FIELD(Metric, pairs, FIELD_INTEGER),
    FIELD(Metric, threshold, FIELD_NUMBER),
    FIELD(Metric, absolute_threshold, FIELD_NUMBER),
    FIELD(Metric, limit, FIELD_NUMBER),
    FIELD(Metric, beyond_limit, FIELD_FLAG),
    FIELD(Metric, under_threshold, FIELD_FLAG),
    FIELD(Metric, former_id, FIELD_TEXT),
    FIELD(Metric, source, FIELD_CHOICE, .choices = source_names),
    FIELD(Metric, timer, FIELD_TEXT),
    FIELD(Metric, derived, FIELD_FLAG),
    FIELD(Metric, optional, FIELD_FLAG),
    FIELD(Metric, untouched, FIELD_FLAG),
    FIELD(Metric, share, FIELD_NUMBER),
    SIDE_FIELDS(Metric, facts, "_facts", FIELD_FACTS),
    FIELD(Metric, samples, FIELD_RECORD, .record = &samples_type),
    {0},
};
const RecordType metric_type = {sizeof(Metric), metric_fields};

void metric_add_pair(Metric *metric, double base, double head, Side first)
{
    g_array_append_val(metric->samples.values[SIDE_BASE], base);
    g_array_append_val(metric->samples.values[SIDE_HEAD], head);
    g_array_append_val(metric->samples.first, first);
}

guint metric_count(const Metric *metric, Side side)
{
    guint count = 0;
    FOR_EACH_VALUE (const double, value, metric->samples.values[side])
        count += !isnan(*value);
    return count;
}

bool metric_is_paired(const Metric *metric)
{
    return metric_count(metric, SIDE_BASE) && metric_count(metric, SIDE_HEAD);
}

bool metric_is_sporadic(const Metric *metric)
{
    FOR_EACH_SIDE (side) {
        guint count = metric_count(metric, side);
        if (count > 0 && count < metric->samples.first->len)
            return true;
    }
    return false;
}

size_t metric_values(const Metric *metric, Side side, double *values, size_t most)
{
    size_t count = 0;
    FOR_EACH_VALUE (const double, value, metric->samples.values[side]) {
        if (count < most && !isnan(*value))
            values[count++] = *value;
    }
    return count;
}

double metric_mean(const Metric *metric, Side side)
{
    double sum = 0;
    FOR_EACH_VALUE (const double, value, metric->samples.values[side])
        sum += isnan(*value) ? 0 : *value;
    return sum / MAX(metric_count(metric, side), 1);
}

const char *metric_shown(const Metric *metric)
{
    return metric->label ? metric->label : metric->id;
}

const char *metric_measure(const Metric *metric)
{
    const char *colon = strrchr(metric->id, ':');
    return colon ? colon + 1 : metric->id;
}

char *metric_owner(const Metric *metric)
{
    return g_strndup(metric->id, MAX(metric_measure(metric) - metric->id - 1, 0));
}

static const struct {
    Source source;
    const char *real, *cpu;
} clocks[] = {{SOURCE_PROCESS, "wall", "cpu"}, {SOURCE_HARNESS, "real_time", "cpu_time"}};

char *metric_other_clock(const Metric *metric)
{
    const char *measure = metric_measure(metric);
    for (size_t i = 0; i < G_N_ELEMENTS(clocks); i++) {
        bool real = g_str_equal(measure, clocks[i].real);
        if (metric->source == clocks[i].source && (real || g_str_equal(measure, clocks[i].cpu)))
            return g_strdup_printf("%.*s%s", (int)(measure - metric->id), metric->id,
                                   real ? clocks[i].cpu : clocks[i].real);
    }
    return NULL;
}

bool metric_is_cpu_time(const Metric *metric)
{
    for (size_t i = 0; i < G_N_ELEMENTS(clocks); i++) {
        if (metric->source == clocks[i].source &&
            g_str_equal(metric_measure(metric), clocks[i].cpu))
            return true;
    }
    return false;
}

bool metric_id_matches(const char *id, char *const *globs)
{
    const char *colon = strrchr(id, ':');
    if (strv_empty(globs) || !colon)
        return text_matches(globs, id);
    size_t name_length = strcspn(id, "/:");
    const char *rest = id + name_length + 1;
    g_autofree char *benchmark = g_strndup(id, name_length);
    g_autofree char *owner = g_strndup(id, colon - id);
    return text_matches(globs, id) || text_matches(globs, colon + 1) ||
           text_matches(globs, benchmark) || text_matches(globs, owner) ||
           text_matches(globs, rest) ||
           (rest < colon && text_matches(globs, owner + name_length + 1));
}

bool metric_id_matches_one(const char *id, const char *glob)
{
    return metric_id_matches(id, (char *[]){(char *)glob, NULL});
}

double metric_worsening(const Metric *metric)
{
    return metric->better == BETTER_HIGHER ? -metric->change : metric->change;
}

bool metric_moved(const Metric *metric)
{
    if (metric->beyond_limit && !(metric_worsening(metric) >= metric->threshold))
        return false;
    return metric->verdict == VERDICT_REGRESSION || metric->verdict == VERDICT_IMPROVEMENT;
}

bool metric_fails(const Metric *metric)
{
    return metric->gated &&
           (metric->verdict == VERDICT_REGRESSION || metric->verdict == VERDICT_REMOVED);
}

void metric_set_note(Metric *metric, const char *format, ...)
{
    g_autofree char *replaced = metric->note; /* outlives the formatting, which may read it */
    metric->note = FORMATTED(format);
}

Metric *metrics_find(const GPtrArray *metrics, const char *id)
{
    FOR_EACH (Metric, metric, metrics) {
        if (g_str_equal(metric->id, id))
            return metric;
    }
    return NULL;
}

GHashTable *metrics_index(const GPtrArray *metrics)
{
    GHashTable *by_id = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (Metric, metric, metrics)
        g_hash_table_insert(by_id, metric->id, metric);
    return by_id;
}
