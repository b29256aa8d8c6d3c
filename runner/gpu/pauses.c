#include "runner/gpu/pauses.h"

typedef struct {
    Interval time;
    gint64 before; /* how long all the earlier pauses took */
} Pause;

GArray *pauses_gather(const GArray *intervals)
{
    GArray *pauses = g_array_new(FALSE, TRUE, sizeof(Pause));
    g_array_set_size(pauses, 1);
    FOR_EACH_VALUE (const Interval, interval, intervals) {
        Pause last = g_array_index(pauses, Pause, pauses->len - 1);
        Pause next = {{MAX(interval->start, last.time.end), MAX(interval->end, last.time.end)},
                      last.before + (last.time.end - last.time.start)};
        g_array_append_val(pauses, next);
    }
    return pauses;
}

static gint64 paused_until(const GArray *pauses, gint64 time)
{
    const Pause *first = (const Pause *)pauses->data;
    for (guint count = pauses->len; count > 1; count -= count / 2)
        first += first[count / 2].time.start <= time ? count / 2 : 0;
    return first->before + (MIN(time, first->time.end) - first->time.start);
}

gint64 pauses_within(Interval time, const GArray *pauses)
{
    return paused_until(pauses, time.end) - paused_until(pauses, time.start);
}

gint64 pauses_span(Interval time, const GArray *pauses)
{
    return MAX(time.end - time.start - pauses_within(time, pauses), 1);
}
