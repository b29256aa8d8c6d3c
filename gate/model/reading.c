#include "gate/model/reading.h"

static const Field reading_fields[] = {
    FIELD(Reading, case_name, FIELD_TEXT),
    FIELD(Reading, former_case, FIELD_TEXT),
    FIELD(Reading, part, FIELD_TEXT),
    FIELD(Reading, files, FIELD_TEXTS),
    FIELD(Reading, measure, FIELD_TEXT),
    FIELD(Reading, unit, FIELD_TEXT),
    FIELD(Reading, timer, FIELD_TEXT),
    FIELD(Reading, facts, FIELD_FACTS),
    FIELD(Reading, passes, FIELD_NUMBERS),
    FIELD(Reading, slices, FIELD_NUMBERS),
    {0},
};
static const RecordType reading_type = {sizeof(Reading), reading_fields};

Reading *readings_add(Readings *readings, Source source, const char *case_name, const char *measure,
                      double value, const char *unit)
{
    Unit parsed = unit_parse(unit);
    Reading *reading = record_append(readings, &reading_type);
    reading->source = source;
    reading->case_name = g_strdup(case_name);
    reading->measure = g_strdelimit(g_strdup(measure), ":", '_');
    reading->value = unit_convert(parsed, value);
    reading->unit = g_strdup(parsed.name);
    reading->better = parsed.better;
    return reading;
}

char *reading_id(const Reading *reading, const char *benchmark)
{
    const char *parts[] = {benchmark, reading->case_name, reading->part};
    GString *id = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (parts[i])
            g_string_append(g_string_append(id, id->len ? "/" : ""), parts[i]);
    }
    g_string_append(g_string_append(id, id->len ? ":" : ""), reading->measure);
    return g_string_free(id, FALSE);
}

char *reading_former_id(const Reading *reading, const char *benchmark)
{
    Reading former = {
        .case_name = reading->former_case, .part = reading->part, .measure = reading->measure};
    return reading->former_case ? reading_id(&former, benchmark) : NULL;
}
