#include "runner/gpu/recording.h"

#include "helpers/tracer/protocol.h"
#include "util/file.h"
#include "util/list.h"
#include "util/text.h"

#include <stdio.h>

#define OPEN_RANGE_LIMIT 4096
#define DEVICE_LIMIT 256
#define NOTE_LIMIT 20

/* A week, in nanoseconds. Work that seems longer has one timestamp from another clock. */
#define LONGEST_WORK (7ULL * 24 * 60 * 60 * 1000 * 1000 * 1000)

typedef struct {
    Recording *recording;
    Trace *trace;
    TimedCase *timed;  /* the case that is under way, or NULL */
    guint iteration;   /* where the work of its latest begins, in the recording */
    guint first_shape; /* this file's, among the trace's */
    const char *devices[DEVICE_LIMIT];
    guint open[OPEN_RANGE_LIMIT], open_count; /* indices of ranges */
    gint64 lent;
    gint64 clock; /* for the next push or pop */
    bool started_cuda, rival;
    guint64 dropped, untimed;

    char line[TRACE_LINE_LIMIT + 1];
    guint64 numbers[TRACE_NUMBERS_LIMIT];
    const char *text;
} Reader;

static const char *intern_decoded(const char *bytes)
{
    g_autofree char *text = text_decode(bytes, strlen(bytes));
    return g_intern_string(text);
}

static bool read_device(Reader *reader)
{
    g_auto(GStrv) parts = g_strsplit(intern_decoded(reader->text), " ", 2);
    if (reader->numbers[0] >= DEVICE_LIMIT || g_strv_length(parts) != 2)
        return false;
    reader->devices[reader->numbers[0]] = g_intern_string(parts[0]);
    facts_set(reader->trace->devices, parts[0], parts[1]);
    reader->started_cuda = true;
    return true;
}

static void read_shape(Reader *reader)
{
    const guint64 *n = reader->numbers;
    Shape shape = {kernel_name(reader->text),  g_intern_string(reader->text),
                   .grid = {n[0], n[1], n[2]}, .block = {n[3], n[4], n[5]},
                   .registers = n[6],          .shared = n[7]};
    shape.flushes = shape_may_flush(shape.name);
    g_ptr_array_add(reader->trace->shapes, g_memdup2(&shape, sizeof shape));
}

static Interval read_time(Reader *reader)
{
    guint64 start = reader->numbers[0], end = reader->numbers[1];
    reader->untimed += start == 0 || end < start || end - start > LONGEST_WORK || end >= G_MAXINT64;
    /* Work that is shorter than the clock's step did take some time. */
    return (Interval){(gint64)start, (gint64)MAX(end, start + 1)};
}

static bool read_work(Reader *reader)
{
    guint64 device = reader->numbers[2], shape = reader->numbers[4];
    if (device >= DEVICE_LIMIT || shape >= reader->trace->shapes->len - reader->first_shape)
        return false;
    /* Until the file has been read, `device` holds an index, since its record may come later. */
    Work work = {read_time(reader), list_at(reader->trace->shapes, reader->first_shape + shape),
                 GSIZE_TO_POINTER(device), reader->numbers[3]};
    g_array_append_val(reader->recording->work, work);
    return true;
}

static void read_allocation(Reader *reader, double sign)
{
    Allocation allocation = {(gint64)reader->numbers[0], sign * (double)reader->numbers[1]};
    g_array_append_val(reader->recording->allocations, allocation);
}

static gint64 take_clock(Reader *reader)
{
    gint64 time = reader->clock;
    reader->clock = 0;
    return time;
}

static bool read_push(Reader *reader, GError **error)
{
    if (reader->open_count == OPEN_RANGE_LIMIT)
        return fail(error, "more than %d NVTX ranges are open at once; end those that are begun",
                    OPEN_RANGE_LIMIT);
    Recording *recording = reader->recording;
    Range range = {intern_decoded(reader->text), reader->numbers[0], reader->numbers[1],
                   recording->calls->len,        G_MAXUINT,          {take_clock(reader)}};
    reader->open[reader->open_count++] = recording->ranges->len;
    g_array_append_val(recording->ranges, range);
    return true;
}

/* A forked child may end a range that its parent began, so a pop need not have a push. */
static void read_pop(Reader *reader)
{
    gint64 time = take_clock(reader);
    for (guint i = reader->open_count; i-- > 0;) {
        Range *range = &g_array_index(reader->recording->ranges, Range, reader->open[i]);
        if (range->thread == reader->numbers[0] && range->domain == reader->numbers[1]) {
            range->open.end = time;
            range->end_call = reader->recording->calls->len;
            memmove(&reader->open[i], &reader->open[i + 1],
                    (--reader->open_count - i) * sizeof *reader->open);
            return;
        }
    }
}

static void read_iteration(const Reader *reader, TimedCase *timed)
{
    const GArray *work = reader->recording->work;
    g_array_append_vals(timed->gpu, &(double){reader->numbers[0]}, 1);
    g_array_append_vals(timed->host, &(double){reader->numbers[1]}, 1);
    timed->last = timed->work->len;
    if (work->len > reader->iteration)
        g_array_append_vals(timed->work, &g_array_index(work, Work, reader->iteration),
                            work->len - reader->iteration);
}

/* Takes over the case. Of several tries, the fastest was the least disturbed. */
static void keep_case(GPtrArray *cases, TimedCase *timed)
{
    const TimedCase *earlier = list_at(cases, cases->len - 1);
    g_ptr_array_add(cases, timed);
    if (earlier && earlier->name == timed->name)
        g_ptr_array_remove_index(cases, cases->len - 1 -
                                            (timed_case_time(timed) < timed_case_time(earlier)));
}

static bool read_case(Reader *reader, TraceTag tag)
{
    TimedCase *timed = reader->timed;
    if ((tag == TRACE_CASE) == (timed != NULL))
        return false;
    if (tag == TRACE_CASE)
        reader->timed = timed_case_new(intern_decoded(reader->text));
    else if (tag == TRACE_CASE_FILE)
        strv_add(&timed->files, reader->text);
    else if (tag == TRACE_TIMED)
        read_iteration(reader, timed);
    else if (reader->numbers[0] && timed->gpu->len)
        keep_case(reader->trace->cases, g_steal_pointer(&reader->timed));
    else
        g_clear_pointer(&reader->timed, timed_case_free);
    reader->iteration = reader->recording->work->len;
    return true;
}

/* False if the line makes no sense, and then `error` may say more. */
static bool read_fields(Reader *reader, TraceTag tag, GError **error)
{
    const guint64 *numbers = reader->numbers;
    switch (tag) {
    case TRACE_DEVICE:
        return read_device(reader);
    case TRACE_WORK:
        return read_work(reader);
    case TRACE_PUSH:
        return read_push(reader, error);
    case TRACE_FAULT:
        return fail(error, "%s", intern_decoded(reader->text));
    case TRACE_SHAPE:
        read_shape(reader);
        return true;
    case TRACE_CASE:
    case TRACE_CASE_FILE:
    case TRACE_TIMED:
    case TRACE_CASE_END:
        return read_case(reader, tag);
    case TRACE_RANK:
        reader->recording->rank = (gint)MIN(numbers[0], G_MAXINT);
        return true;
    case TRACE_ITERATION:
        reader->iteration = reader->recording->work->len;
        return true;
    case TRACE_CALLED:
        reader->trace->in_calls += (double)numbers[0] / 1e9;
        return true;
    case TRACE_NOTE:
        if (!reader->trace->notes || g_strv_length(reader->trace->notes) < NOTE_LIMIT)
            strv_add_once(&reader->trace->notes, intern_decoded(reader->text));
        return true;
    case TRACE_FLUSH:
    case TRACE_HELD:
        g_array_append_vals(reader->trace->pauses, (Interval[]){read_time(reader)}, 1);
        return true;
    case TRACE_TAKEN:
    case TRACE_FREED:
        read_allocation(reader, tag == TRACE_TAKEN ? 1 : -1);
        return true;
    case TRACE_CALL:
        g_array_append_vals(reader->recording->calls, &(Call){numbers[0], numbers[1]}, 1);
        return true;
    case TRACE_POP:
        read_pop(reader);
        return true;
    case TRACE_CLOCK:
        reader->clock = (gint64)MIN(numbers[0], G_MAXINT64);
        return true;
    case TRACE_LENT:
    case TRACE_RETURNED:
        reader->lent += tag == TRACE_LENT ? 1 : -1;
        return true;
    case TRACE_DROPPED:
        reader->dropped += numbers[0];
        return true;
    case TRACE_RIVAL:
        reader->rival = true;
        return true;
    }
    return false;
}

static bool read_line(Reader *reader, GError **error)
{
    static const guint8 number_count[UCHAR_MAX + 1] = {
        [TRACE_DEVICE] = 1, [TRACE_SHAPE] = 8,   [TRACE_TIMED] = 2,  [TRACE_CASE_END] = 1,
        [TRACE_WORK] = 5,   [TRACE_FLUSH] = 3,   [TRACE_CALL] = 2,   [TRACE_PUSH] = 2,
        [TRACE_POP] = 2,    [TRACE_DROPPED] = 1, [TRACE_HELD] = 2,   [TRACE_CLOCK] = 1,
        [TRACE_TAKEN] = 2,  [TRACE_FREED] = 2,   [TRACE_CALLED] = 1, [TRACE_RANK] = 1};
    char *line = reader->line, *end = strchr(line, '\n'), *at = line + 1;
    if (!end || end == line)
        return false;
    *end = '\0';
    for (guint i = 0; i < number_count[(guchar)*line]; i++) {
        if (*at != ' ' || !g_ascii_isdigit(at[1]))
            return false;
        reader->numbers[i] = g_ascii_strtoull(at, &at, 10);
    }
    reader->text = at + (*at == ' ');
    return read_fields(reader, (TraceTag)*line, error);
}

static bool read_lines(Reader *reader, FILE *file, GError **error)
{
    guint count = 0;
    while (fgets(reader->line, sizeof reader->line, file)) {
        if (++count + reader->trace->work->len > TRACE_RECORD_LIMIT)
            return fail(error, "there are more than %d GPU records; do fewer iterations",
                        TRACE_RECORD_LIMIT);
        g_autoptr(GError) failure = NULL;
        if (!read_line(reader, &failure))
            return failure ? fail(error, "%s", failure->message)
                           : fail(error,
                                  "a GPU trace is cut short or damaged at line %u; let each "
                                  "process end by itself, with room on the disk",
                                  count);
    }
    return count || fail(error, "a GPU trace could not be written; free some room on the disk that "
                                "holds $XDG_CACHE_HOME");
}

static bool check_complete(const Reader *reader, GError **error)
{
    if (reader->rival)
        return fail(error, "another CUPTI client (torch.profiler, FlashInfer's timer, Nsight) took "
                           "the GPU records; switch it off, or drop `gpu: true` and read its own "
                           "output with `format:`");
    if (reader->lent)
        return fail(error, "a process lost its last GPU records to SIGKILL, a crash or exec; let "
                           "it exit, or end it with SIGTERM");
    if (reader->dropped)
        return fail(error,
                    "CUPTI dropped %" G_GUINT64_FORMAT " GPU records; synchronise now and "
                    "then, or do fewer iterations",
                    reader->dropped);
    if (reader->untimed)
        return fail(error,
                    "%" G_GUINT64_FORMAT " GPU records have zero or reversed timestamps; "
                    "let the work finish before the process ends, and leave some GPU "
                    "memory free for CUPTI",
                    reader->untimed);
    return true;
}

static bool name_devices(const Reader *reader, GError **error)
{
    FOR_EACH_VALUE (Work, work, reader->recording->work) {
        if (!(work->device = reader->devices[GPOINTER_TO_SIZE(work->device)]))
            return fail(error, "a GPU trace has work on a device that CUPTI did not describe");
    }
    return true;
}

bool recording_read(Recording *recording, const char *path, Trace *trace, GError **error)
{
    *recording = (Recording){g_array_new(FALSE, FALSE, sizeof(Work)),
                             g_array_new(FALSE, FALSE, sizeof(Call)),
                             g_array_new(FALSE, FALSE, sizeof(Range)),
                             g_array_new(FALSE, FALSE, sizeof(Allocation)), NO_RANK};
    g_autoptr(FILE) file = fopen(path, "re");
    if (!file)
        return fail_errno(error, "cannot read the GPU trace %s", path);
    Reader reader = {recording, trace, .first_shape = trace->shapes->len};
    bool read = read_lines(&reader, file, error);
    g_clear_pointer(&reader.timed, timed_case_free);
    if (!read || !check_complete(&reader, error))
        return false;
    trace->processes += reader.started_cuda;
    return name_devices(&reader, error);
}

void recording_clear(Recording *recording)
{
    g_array_unref(recording->work);
    g_array_unref(recording->calls);
    g_array_unref(recording->ranges);
    g_array_unref(recording->allocations);
}
