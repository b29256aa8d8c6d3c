/* Work belongs to the ranges that were open when it was launched, whenever it ran.
 *
 * A thread that opens ranges of its own in a domain is counted in those alone. Any other thread is
 * taken to work for whichever are open, as PyTorch's does for the one that calls backward(). */
#include "runner/gpu/recording.h"
#include "util/list.h"
#include "util/text.h"

#include <stdlib.h>

/* What one call launched: a kernel, or a whole graph. */
typedef struct {
    guint32 correlation;
    Interval time;
    bool wanted;
} Launch;

static int compare_launches(const void *left, const void *right)
{
    const Launch *a = left, *b = right;
    return ORDER(a->correlation, b->correlation);
}

static Launch *find_launch(const GArray *launches, guint32 correlation)
{
    return launches->len ? bsearch(&(Launch){correlation}, launches->data, launches->len,
                                   sizeof(Launch), compare_launches)
                         : NULL;
}

static GArray *gather_launches(const GArray *all_work)
{
    GArray *launches = g_array_new(FALSE, FALSE, sizeof(Launch));
    FOR_EACH_VALUE (const Work, work, all_work) {
        if (!work->left_out)
            g_array_append_vals(launches, &(Launch){work->correlation, work->time}, 1);
    }
    g_array_sort(launches, compare_launches);
    guint count = 0;
    FOR_EACH_VALUE (const Launch, launch, launches) {
        Launch *kept = (Launch *)launches->data;
        if (count && kept[count - 1].correlation == launch->correlation)
            interval_cover(&kept[count - 1].time, launch->time);
        else
            kept[count++] = *launch;
    }
    return g_array_set_size(launches, count);
}

static guint hash_owner(const void *range)
{
    return ((const Range *)range)->thread;
}

static gboolean same_owner(const void *left, const void *right)
{
    const Range *a = left, *b = right;
    return a->thread == b->thread && a->domain == b->domain;
}

static bool launched_in(const Range *range, const Call *call, GHashTable *owners)
{
    return !range->thread || call->thread == range->thread ||
           !g_hash_table_contains(owners, &(Range){.thread = call->thread, range->domain});
}

static Interval claim_launches(const Range *range, const GArray *calls, GHashTable *owners,
                               GArray *launches)
{
    Interval time = {0};
    for (guint i = range->first_call; i < MIN(range->end_call, calls->len); i++) {
        const Call *call = &g_array_index(calls, Call, i);
        Launch *launch = find_launch(launches, call->correlation);
        if (launch && launched_in(range, call, owners)) {
            interval_cover(&time, launch->time);
            launch->wanted = true;
        }
    }
    return time;
}

void recording_attribute(Recording *recording, char *const *wanted, GArray *passes)
{
    if (!wanted && !recording->ranges->len)
        return;
    g_autoptr(GArray) launches = gather_launches(recording->work);
    g_autoptr(GHashTable) owners = g_hash_table_new(hash_owner, same_owner);
    g_autoptr(GPtrArray) counted = g_ptr_array_new();
    FOR_EACH_VALUE (Range, range, recording->ranges) {
        if (wanted && !text_matches(wanted, range->name))
            continue;
        g_ptr_array_add(counted, range);
        if (range->thread)
            g_hash_table_add(owners, range);
    }
    FOR_EACH (const Range, range, counted) {
        Interval time = claim_launches(range, recording->calls, owners, launches);
        Pass pass = {time, time, range->name, recording->process};
        if (range->open.start)
            interval_cover(&pass.whole, range->open);
        if (time.end)
            g_array_append_val(passes, pass);
    }
    FOR_EACH_VALUE (Work, work, recording->work) {
        if (wanted && !work->left_out)
            work->left_out = !find_launch(launches, work->correlation)->wanted;
    }
}
