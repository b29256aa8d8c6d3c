#include "runner/gpu/case_timings.h"

#include "gate/kernels/match.h"
#include "gate/model/cases.h"
#include "runner/gpu/shapes.h"
#include "util/list.h"

static Reading *add_time(Readings *readings, Source source, const TimedCase *timed,
                         const char *measure, double nanoseconds)
{
    Reading *reading = readings_add(readings, source, timed->name, measure, nanoseconds, "ns");
    reading->timer = g_strdup(TIMER_CASE);
    return reading;
}

/* The name is "FAMILY/KEY=VALUE,KEY=VALUE". */
static void note_parameters(const char *name, Facts *facts)
{
    g_auto(GStrv) parts = g_strsplit_set(name, "/,", -1);
    facts_set(facts, CASE_FAMILY, parts[0] ? parts[0] : "");
    FOR_EACH_TEXT (part, parts[0] ? parts + 1 : NULL) {
        g_auto(GStrv) setting = g_strsplit(part, "=", 2);
        if (setting[0] && setting[1])
            facts_set(facts, setting[0], setting[1]);
    }
}

static void add_kernels(const TimedCase *timed, GHashTable *code, Readings *readings)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
    guint first = readings->len;
    FOR_EACH_VALUE (const Work, work, timed->work) {
        const Shape *shape = work->shape;
        Reading *kernel = g_hash_table_lookup(by_name, shape->name);
        if (!kernel) {
            kernel = add_time(readings, SOURCE_KERNEL, timed, MEASURE_KERNEL, 0);
            kernel->part = g_strdup(shape->name);
            kernel->role = ROLE_SHOWN;
            kernel->optional = true;
            kernel->launches = shape_describe(shape, code, kernel->facts);
            g_hash_table_insert(by_name, (char *)shape->name, kernel);
        }
        kernel->launches.count++;
        kernel->value += (double)(work->time.end - work->time.start) / 1e9;
    }
    for (Reading *kernel; (kernel = list_at(readings, first)); first++) {
        kernel->value /= kernel->launches.count;
        facts_printf(kernel->facts, FACT_LAUNCHES, "%.3g",
                     kernel->launches.count / timed->gpu->len);
    }
}

void case_timings_read(const Trace *trace, const TraceRequest *request, Readings *readings)
{
    FOR_EACH (const TimedCase, timed, trace->cases) {
        Reading *time =
            add_time(readings, SOURCE_HARNESS, timed, MEASURE_CASE, timed_case_time(timed));
        note_parameters(timed->name, time->facts);
        g_strfreev(time->files);
        time->files = g_strdupv(timed->files);
        time->launched = shapes_digest(timed->work, timed->last, true, request->code);
        if (timed->work->len) {
            Reading *call = add_time(readings, SOURCE_HARNESS, timed, MEASURE_HOST,
                                     timed_case_host_time(timed));
            call->role = ROLE_PART;
            g_clear_pointer(&call->timer, g_free);
        }
        add_kernels(timed, request->code, readings);
    }
}
