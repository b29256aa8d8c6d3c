/* pytest-benchmark's JSON. Its statistics are already in seconds for one call. */
#include "runner/formats/readers.h"

bool read_pytest_benchmark(const cJSON *document, void *sheet, GError **error)
{
    FOR_EACH_JSON (benchmark, json_get(document, "benchmarks")) {
        const char *name = json_get_text(benchmark, "fullname");
        const cJSON *stats = json_get(benchmark, "stats");
        if (!name || !stats)
            return fail(error, "a benchmark has no \"fullname\" or no \"stats\"");
        sheet_begin(sheet, (Case){name});
        sheet_add(sheet, (Measure){"time", UNIT_SECONDS, .mean = json_get_number(stats, "mean")},
                  json_get_number(stats, "median"));
        FOR_EACH_JSON (extra, json_get(benchmark, "extra_info")) {
            if (cJSON_IsNumber(extra) && extra->string && !g_str_equal(extra->string, "time"))
                sheet_add(sheet, (Measure){extra->string, "", ROLE_SHOWN}, extra->valuedouble);
        }
    }
    return true;
}
