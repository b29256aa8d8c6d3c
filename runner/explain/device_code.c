#include "runner/explain/device_code.h"

#include "gate/causes/sass.h"
#include "gate/causes/traits.h"
#include "runner/explain/kernel_index.h"
#include "runner/explain/tool.h"
#include "runner/git/diff.h"
#include "runner/gpu/recording.h"
#include "util/file.h"
#include "util/list.h"

/* These bound what a result holds. The first few diffs may be longer than the rest. */
#define MOST_KERNELS 50
#define LONG_DIFFS 10
#define LONG_DIFF_LINES 1000
#define SHORT_DIFF_LINES 150

/* A launch is given this many, however few its code uses. */
#define FEWEST_REGISTERS 16

/* Two builds of one kernel, whose code differs. Base has none if a suspect is new. */
typedef struct {
    Kernel *kernels[SIDE_COUNT];
    Suspect *suspect; /* whose kernels they are, or NULL */
    bool certain;     /* and no other builds of those can have run */
} Versions;

typedef struct {
    KernelIndex *indexes[SIDE_COUNT];
    guint architecture; /* of the GPU that was used; 0 without one */
    GPtrArray *changed; /* of Versions */
} Builds;

static void builds_clear(Builds *builds)
{
    FOR_EACH_SIDE (side)
        g_clear_pointer(&builds->indexes[side], g_hash_table_unref);
    g_ptr_array_unref(builds->changed);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Builds, builds_clear)

/* Any architecture will do to show a difference, but the newest that the GPU can run is best. */
static guint preference(const Builds *builds, const Kernel *kernel)
{
    guint own = kernel->in_cubin.architecture, gpu = builds->architecture;
    return own + (own <= gpu && own / 10 == gpu / 10 ? 1000 : 0);
}

/* The highest preference under `limit` among the kernels of a name, or 0. */
static guint best_under(const Builds *builds, Side side, const char *name, guint limit)
{
    guint best = 0;
    FOR_EACH (const Kernel, kernel, g_hash_table_lookup(builds->indexes[side], name))
        best = preference(builds, kernel) < limit ? MAX(best, preference(builds, kernel)) : best;
    return best;
}

static GPtrArray *namesakes(const Builds *builds, Side side, const char *name, guint preferred)
{
    GPtrArray *found = g_ptr_array_new();
    FOR_EACH (Kernel, kernel, g_hash_table_lookup(builds->indexes[side], name)) {
        if (preference(builds, kernel) == preferred)
            g_ptr_array_add(found, kernel);
    }
    return found;
}

/* The kernels that a row's launches can have run. */
static GPtrArray *candidates(const Builds *builds, Side side, const Metric *row)
{
    if (!row)
        return g_ptr_array_new();
    const char *name = kernel_name(row->symbol[side]);
    GPtrArray *found = namesakes(builds, side, name, best_under(builds, side, name, G_MAXUINT));
    for (guint i = found->len; i-- > 0;) {
        const CubinKernel *kernel = &((Kernel *)found->pdata[i])->in_cubin;
        g_autofree char *registers =
            g_strdup_printf("%u", MAX(kernel->registers, FEWEST_REGISTERS));
        if (kernel->symbol != row->symbol[side] || !row_has_fact(row, side, "registers", registers))
            g_ptr_array_remove_index(found, i);
    }
    return found;
}

/* The first of `kernels` whose code none of `others` has. */
static Kernel *first_unmatched(const GPtrArray *kernels, const GPtrArray *others)
{
    FOR_EACH (Kernel, kernel, kernels) {
        bool matched = false;
        FOR_EACH (const Kernel, other, others)
            matched = matched || digest_equal(kernel->in_cubin.code, other->in_cubin.code);
        if (!matched)
            return kernel;
    }
    return NULL;
}

static void add_versions(Builds *builds, Versions versions)
{
    g_ptr_array_add(builds->changed, g_memdup2(&versions, sizeof versions));
}

static void match_suspect(Builds *builds, Suspect *suspect)
{
    g_autoptr(GPtrArray) base = candidates(builds, SIDE_BASE, suspect->rows[SIDE_BASE]);
    g_autoptr(GPtrArray) head = candidates(builds, SIDE_HEAD, suspect->rows[SIDE_HEAD]);
    Kernel *gone = first_unmatched(base, head), *added = first_unmatched(head, base);
    suspect->identical = head->len && !gone && !added;
    if (added)
        add_versions(builds, (Versions){{gone, added}, suspect, base->len == 1 && head->len == 1});
}

/* In the best architecture in which the name's code differs. */
static void match_name(Builds *builds, const char *name)
{
    for (guint best = G_MAXUINT; (best = best_under(builds, SIDE_HEAD, name, best));) {
        g_autoptr(GPtrArray) base = namesakes(builds, SIDE_BASE, name, best);
        g_autoptr(GPtrArray) head = namesakes(builds, SIDE_HEAD, name, best);
        Versions versions = {{first_unmatched(base, head), first_unmatched(head, base)}};
        if (versions.kernels[SIDE_BASE] && versions.kernels[SIDE_HEAD]) {
            add_versions(builds, versions);
            return;
        }
    }
}

static gint64 growth_of(const Versions *versions)
{
    return llabs((gint64)versions->kernels[SIDE_HEAD]->in_cubin.size -
                 (gint64)versions->kernels[SIDE_BASE]->in_cubin.size);
}

static const char *name_of(const Versions *versions)
{
    return kernel_name(versions->kernels[SIDE_HEAD]->in_cubin.symbol);
}

static int by_growth(const void *first, const void *second)
{
    const Versions *a = *(Versions *const *)first, *b = *(Versions *const *)second;
    int order = ORDER(growth_of(b), growth_of(a));
    return order ? order
                 : strcmp(a->kernels[SIDE_HEAD]->in_cubin.symbol,
                          b->kernels[SIDE_HEAD]->in_cubin.symbol);
}

/* One entry for each name that the suspects' do not cover, after theirs. */
static void match_others(Builds *builds)
{
    guint suspected = builds->changed->len;
    g_autoptr(GHashTable) covered = g_hash_table_new(NULL, NULL);
    FOR_EACH (const Versions, versions, builds->changed) {
        if (versions->kernels[SIDE_BASE])
            g_hash_table_add(covered, (char *)name_of(versions));
    }
    g_autoptr(GList) names = g_hash_table_get_keys(builds->indexes[SIDE_HEAD]);
    for (const GList *name = names; name; name = name->next) {
        if (!g_hash_table_contains(covered, name->data))
            match_name(builds, name->data);
    }
    if (builds->changed->len > suspected)
        qsort(builds->changed->pdata + suspected, builds->changed->len - suspected, sizeof(void *),
              by_growth);
}

/* The threads in a block of "16x16"; 0 if the row has blocks of several sizes. */
static guint block_of(const Metric *row, Side side)
{
    const char *fact = facts_get(row->facts[side], "block");
    g_auto(GStrv) sizes = g_strsplit(fact && !strchr(fact, '/') ? fact : "0", "x", -1);
    guint threads = 1;
    FOR_EACH_TEXT (size, sizes)
        threads *= (guint)g_ascii_strtoull(size, NULL, 10);
    return threads;
}

static void describe(const Versions *versions, const SideDir *dir, GPtrArray *changes)
{
    const Kernel *base = versions->kernels[SIDE_BASE], *head = versions->kernels[SIDE_HEAD];
    Suspect *suspect = versions->suspect;
    bool ran = suspect && versions->certain;
    if (suspect) {
        suspect->listings[SIDE_BASE] = base ? g_strdup(base->listing) : NULL;
        suspect->listings[SIDE_HEAD] = g_strdup(head->listing);
        suspect->jit = path_below(dir->cache, head->file);
    }
    if (!base)
        return;
    KernelChange *change = record_append(changes, &kernel_change_type);
    change->name = g_strdup_printf("%s [sm_%u]", name_of(versions), head->in_cubin.architecture);
    FOR_EACH_SIDE (side) {
        const CubinKernel *kernel = &versions->kernels[side]->in_cubin;
        guint block = ran ? block_of(suspect->rows[side], side) : 0;
        traits_get(change->traits, REGISTERS, UNIT_PLAIN, 0)->value[side] = kernel->registers;
        traits_get(change->traits, REGISTER_OCCUPANCY, UNIT_FRACTION, 0)->value[side] =
            sass_occupancy(kernel->architecture, kernel->registers, block);
    }
    if (base->listing && head->listing) {
        g_autofree char *old = sass_normalise(base->listing), *new = sass_normalise(head->listing);
        g_autofree char *diff = diff_texts(old, new);
        sass_count(old, SIDE_BASE, change->traits);
        sass_count(new, SIDE_HEAD, change->traits);
        change->diff = sass_shorten_diff(diff, changes->len <= LONG_DIFFS ? LONG_DIFF_LINES
                                                                          : SHORT_DIFF_LINES);
        if (ran)
            suspect->code = change->traits;
    }
    traits_rank(change->traits);
}

/* Head's suspects go first, with their lines. Base has half of the time that is then left. */
static bool disassemble(const Builds *builds, SideDir *const dirs[SIDE_COUNT], gint64 deadline,
                        GError **error)
{
    enum { SUSPECTS, BASE, OTHERS, STEPS };
    for (int step = SUSPECTS; step < STEPS; step++) {
        Side side = step == BASE ? SIDE_BASE : SIDE_HEAD;
        g_autoptr(GPtrArray) kernels = g_ptr_array_new();
        FOR_EACH (const Versions, versions, builds->changed) {
            const Kernel *base = versions->kernels[SIDE_BASE];
            if (step == SUSPECTS ? versions->suspect != NULL
                                 : base && (step == BASE || base->listing))
                g_ptr_array_add(kernels, versions->kernels[side]);
        }
        gint64 until = step == OTHERS ? deadline : (g_get_monotonic_time() + deadline) / 2;
        g_autoptr(GError) failure = NULL;
        if (!kernels_disassemble(dirs[side], kernels, step == SUSPECTS, until, &failure) &&
            seconds_until(until) > 0)
            return fail(error, "%s", failure->message);
    }
    FOR_EACH (const Versions, versions, builds->changed) {
        if (!versions->kernels[SIDE_HEAD]->listing)
            return fail(error, "`profile_timeout` ran out before every kernel was disassembled");
    }
    return true;
}

static Builds builds_for(const Comparison *comparison)
{
    const Gpu *gpu = list_at(comparison->hardware.gpus, 0);
    return (Builds){.architecture = gpu ? (guint)gpu->architecture : 0,
                    .changed = g_ptr_array_new_with_free_func(g_free)};
}

bool device_code_compare(Comparison *comparison, SideDir *const dirs[SIDE_COUNT],
                         GPtrArray *suspects, gint64 deadline, GError **error)
{
    g_auto(Builds) builds = builds_for(comparison);
    FOR_EACH_SIDE (side) {
        if (!(builds.indexes[side] = kernel_index_new(dirs[side], deadline, error)))
            return false;
    }
    FOR_EACH (Suspect, suspect, suspects)
        match_suspect(&builds, suspect);
    match_others(&builds);
    if (builds.changed->len > MOST_KERNELS) {
        comparison_report(comparison, SEVERITY_NOTE, NULL,
                          "the code of %u kernels differs, and %d of them are described",
                          builds.changed->len, MOST_KERNELS);
        g_ptr_array_set_size(builds.changed, MOST_KERNELS);
    }
    bool whole = !builds.changed->len || disassemble(&builds, dirs, deadline, error);
    FOR_EACH (const Versions, versions, builds.changed)
        describe(versions, dirs[SIDE_HEAD], comparison->artifacts.kernels);
    return whole;
}

bool device_code_list_again(const Comparison *comparison, SideDir *head, const GPtrArray *suspects,
                            gint64 deadline, GError **error)
{
    g_auto(Builds) builds = builds_for(comparison);
    if (!(builds.indexes[SIDE_HEAD] = kernel_index_new(head, deadline, error)))
        return false;
    g_autoptr(GPtrArray) kernels = g_ptr_array_new();
    FOR_EACH (Suspect, suspect, suspects) {
        g_autoptr(GPtrArray) found = candidates(&builds, SIDE_HEAD, suspect->rows[SIDE_HEAD]);
        if (!found->len)
            continue;
        add_versions(&builds, (Versions){{NULL, found->pdata[0]}, suspect});
        g_ptr_array_add(kernels, found->pdata[0]);
    }
    bool listed = kernels_disassemble(head, kernels, true, deadline, error);
    FOR_EACH (const Versions, versions, builds.changed) {
        g_free(versions->suspect->listings[SIDE_HEAD]);
        versions->suspect->listings[SIDE_HEAD] = g_strdup(versions->kernels[SIDE_HEAD]->listing);
    }
    return listed;
}
