#include "runner/formats/phases.h"
#include "util/list.h"
#include "util/text.h"

int LLVMFuzzerTestOneInput(const char *bytes, size_t length);

static const Phase phases[] = {
    {"table", "\\[Timing\\] +(?<name>.{0,80}?) +(?<value>[\\d.,e]+)(?<unit>\\S{0,9}) "},
    {"second", "Total: (?<value>\\S+) (?<unit>\\S+)?", .unit = "s", .same_as = "DiT Denoising"},
    {"rows", "(?<name>\\w{0,20})\\] Decode: (?<value>\\S+)", .unit = "ms", .same_as = "table"},
};

int LLVMFuzzerTestOneInput(const char *bytes, size_t length)
{
    g_autofree char *text = text_decode(bytes, length);
    g_autoptr(Breakdown) breakdown = breakdown_new();
    for (size_t i = 0; i < G_N_ELEMENTS(phases); i++)
        breakdown_scan(breakdown, &phases[i], text, NULL);
    g_ptr_array_unref(breakdown_cross_check(breakdown));
    g_autoptr(Readings) readings = record_list_new();
    breakdown_add_readings(breakdown, 60, readings);
    FOR_EACH (const Reading, reading, readings)
        g_assert(reading->value >= 0);
    return 0;
}
