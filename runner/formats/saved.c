#include "runner/formats/saved.h"

#include "runner/formats/phases.h"
#include "util/list.h"
#include "util/text.h"

#include <math.h>

static bool read_phases(const HarnessOutput *output, Readings *readings, GPtrArray *remarks,
                        double *total, GError **error)
{
    g_autofree char *text = text_decode(output->bytes, output->length);
    g_autoptr(Breakdown) breakdown = breakdown_new();
    FOR_EACH (const Phase, phase, output->benchmark->phases) {
        if (!breakdown_scan(breakdown, phase, text, error))
            return false;
        if (!breakdown_has(breakdown, phase))
            g_ptr_array_add(remarks,
                            g_strdup_printf("the pattern of `%s` matches nothing", phase->name));
    }
    breakdown_add_readings(breakdown, NAN, readings);
    *total = breakdown_total(breakdown, breakdown_accounted(breakdown));
    g_autoptr(Facts) disagreements = breakdown_cross_check(breakdown);
    FOR_EACH (const Fact, disagreement, disagreements)
        g_ptr_array_add(remarks, g_strdup(disagreement->value));
    return true;
}

bool saved_read(const char *path, const Format *format, HarnessOutput settings, Readings *readings,
                GPtrArray *remarks, double *total, GError **error)
{
    g_autoptr(GString) bytes = file_read(path, OUTPUT_LIMIT, error);
    if (!bytes)
        return false;
    settings.bytes = bytes->str;
    settings.length = bytes->len;
    const Benchmark *benchmark = settings.benchmark;
    if (benchmark && !read_phases(&settings, readings, remarks, total, error))
        return fail_within(error, "%s: ", path);

    g_autoptr(GError) unread = NULL, unmatched = NULL;
    g_autoptr(Facts) omissions = facts_new();
    if (format)
        format_read(format, &settings, readings, omissions, &unread);
    if (benchmark)
        format_read_patterns(&settings, readings, omissions, &unmatched);
    FOR_EACH (const Fact, omission, omissions)
        g_ptr_array_add(remarks, *omission->value
                                     ? g_strdup_printf("%s (%s)", omission->name, omission->value)
                                     : g_strdup(omission->name));
    const GError *refusal = unread ? unread : unmatched;
    if (readings->len == 0)
        return fail(error, "%s: %s", path,
                    refusal ? refusal->message : "no pattern in `phases:` matches anything in it");
    if (unread)
        g_ptr_array_add(remarks, g_strdup(unread->message));
    if (unmatched)
        g_ptr_array_add(remarks, g_strdup(unmatched->message));
    return true;
}
