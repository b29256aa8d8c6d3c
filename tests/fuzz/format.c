/* The reader of FORMAT, and what format_read promises of any input. */
#include "gate/model/cases.h"
#include "runner/formats/formats.h"
#include "util/list.h"

#include <math.h>

#ifndef FORMAT
#define FORMAT "json"
#endif

int LLVMFuzzerTestOneInput(const char *bytes, size_t length);

static const Benchmark *settings(void)
{
    static const char text[] =
        "benchmarks: [{name: b, run: b, format: records, repeated: true, cases: [name, size],"
        " metrics: {t: {field: time.median, unit_field: unit},"
        " p: '(?<name>[a-z]*),{value},?(?<unit>.*)'}}]";
    static Config *config;
    config = config ? config : config_parse(text, strlen(text), "", NULL);
    return config->benchmarks->pdata[0];
}

int LLVMFuzzerTestOneInput(const char *bytes, size_t length)
{
    const Format *format = format_find(FORMAT, NULL);
    g_autoptr(Readings) readings = record_list_new(), half = record_list_new();
    g_autoptr(Facts) remarks = facts_new();
    g_autoptr(GError) error = NULL;
    HarnessOutput output = {bytes, length, .root = "/ci", .benchmark = settings()};
    bool read = format_read(format, &output, readings, remarks, &error);
    g_assert(read == !error && read == (readings->len > 0));

    output.length /= 2;
    format_read(format, &output, half, remarks, NULL);
    format_read_patterns(&output, half, remarks, NULL);
    cases_align(readings, half, length % 2);

    g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH (const Reading, reading, readings) {
        g_assert(isfinite(reading->value));
        g_assert(g_hash_table_add(ids, reading_id(reading, NULL)));
    }
    return 0;
}
