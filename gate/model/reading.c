#include "gate/model/reading.h"

static const Field reading_fields[] = {
    FIELD(Reading, case_name, FIELD_TEXT),
    FIELD(Reading, former_case, FIELD_TEXT),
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
    if (benchmark && reading->case_name)
        return g_strconcat(benchmark, "/", reading->case_name, ":", reading->measure, NULL);
    const char *owner = benchmark ? benchmark : reading->case_name;
    return owner ? g_strconcat(owner, ":", reading->measure, NULL) : g_strdup(reading->measure);
}

char *reading_former_id(const Reading *reading, const char *benchmark)
{
    Reading former = {.case_name = reading->former_case, .measure = reading->measure};
    return reading->former_case ? reading_id(&former, benchmark) : NULL;
}
