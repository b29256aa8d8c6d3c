/* A config alone, and as one side of a change whose other side has most kinds of key. */
#include "config/differences.h"
#include "config/rows.h"
#include "config/tighten.h"

int LLVMFuzzerTestOneInput(const char *bytes, size_t length);

static const char other[] =
    "{build: make, artifacts: a, size_threshold: 1%, aliases: {old: b}, inputs: [d], benchmarks: ["
    "{name: b, run: b, matrix: {n: [1, 2]}, gate: {t: 1ms, wall: off}, limits: {t: 2s},"
    " format: records, cases: [n], metrics: {t: {field: t, unit: ms}, p: '{value}'},"
    " phases: {a: 'a {value}(?<unit>s)', z: {pattern: 'z {value}', unit: s, same_as: a}},"
    " output: stdout, tolerance: {absolute: 1}, higher_is_better: p},"
    "{name: g, run: g, gpu: true, range: step, service: {start: s, ready: r}}]}";

static void change(const char *from, size_t from_length, const char *to, size_t to_length)
{
    g_autoptr(Config) base = config_parse(from, from_length, NULL, NULL);
    g_autoptr(Config) head = config_parse(to, to_length, NULL, NULL);
    g_assert(base && head);
    g_strfreev(config_differences(head, base));
    config_relate(head, base);
    g_strfreev(config_tighten(head, base));
    g_ptr_array_unref(config_rows(head, NULL));
}

int LLVMFuzzerTestOneInput(const char *bytes, size_t length)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Config) config = config_parse(bytes, length, CONFIG_FILE, &error);
    g_assert(config ? !error : g_str_has_prefix(error->message, CONFIG_FILE ":"));
    if (config) {
        change(other, strlen(other), bytes, length);
        change(bytes, length, other, strlen(other));
    }
    return 0;
}
