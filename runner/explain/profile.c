#include "runner/explain/profile.h"

#include "runner/explain/tool.h"
#include "util/list.h"
#include "util/own.h"

#include <math.h>

#define PERF_TIMEOUT 600
#define NANOSECOND 1e-9
#define NO_SYMBOL "(no symbol)"
#define RECORDING "perf.data"
#define FREQUENCY 4000

/* A culprit's share has to rise by this many standard errors, unless it is this large throughout.
 */
#define LEAST_RISE 4
#define NEARLY_ALL 0.9

/* The most symbols that are reported, and the least that their share must move. */
#define MOST_SHIFTS 10
#define LEAST_SHIFT 0.005

/* These bound what a result holds. */
#define MOST_STACKS 300
#define MOST_FRAMES 256

/* The clock works in virtual machines, and on hybrid CPUs gives one table, which cycles do not.
 * The build-id cache would copy every binary into the user's home folder, and watching for BPF
 * programs makes perf take a second to end. */
GStrv profile_wrapper(const char *folder)
{
    g_autofree char *recording = g_build_filename(folder, RECORDING, NULL);
    return g_strdupv((char *[]){"perf", "record", "--event=cpu-clock", "--freq",
                                G_STRINGIFY(FREQUENCY), "-g", "--no-buildid-cache",
                                "--no-bpf-event", "--output", recording, "--", NULL});
}

bool profile_usable(const SideDir *dir, const char *folder, GError **error)
{
    g_autofree char *perf = tool_find(dir, "perf");
    if (!perf)
        return fail(error, "`perf` is not installed");
    g_auto(GStrv) argv = profile_wrapper(folder);
    strv_add(&argv, "true");
    g_autofree char *said = tool_run(dir, argv, PERF_TIMEOUT, NULL);
    return said ||
           fail(error, "`perf record` does not work here; it needs a perf that suits this kernel, "
                       "and kernel.perf_event_paranoid at 2 or less");
}

/* What one side's report is read into. */
typedef struct {
    BenchmarkRun *run;
    Side side;
    GHashTable *shifts, *stacks; /* the run's, by symbol and by their frames joined with tabs */
    double total;
} Tally;

/* Addresses that have no symbol mean nothing on the other side, so they count as one. */
static const char *symbol_name(char *text)
{
    return g_ascii_isdigit(*text) ? NO_SYMBOL : g_strchomp(text);
}

static void add_symbol(Tally *tally, const char *symbol, double period)
{
    ProfileShift *shift = g_hash_table_lookup(tally->shifts, symbol);
    if (!shift) {
        shift = record_append(tally->run->profile, &profile_shift_type);
        *shift = (ProfileShift){g_strdup(symbol)};
        g_hash_table_insert(tally->shifts, shift->symbol, shift);
    }
    shift->share[tally->side] += period;
    tally->total += period;
}

/* Without frame pointers, a chain starts with any number of meaningless addresses. */
static void add_stack(Tally *tally, const char *chain, double period)
{
    g_auto(GStrv) cells = g_strsplit(chain, "\t", -1);
    g_auto(GStrv) frames = NULL;
    for (char **cell = cells; *cell && cell < cells + MOST_FRAMES; cell++) {
        if (!g_ascii_isdigit(**cell) || !cell[1])
            strv_add(&frames, symbol_name(*cell));
    }
    if (!frames)
        return;
    g_autofree char *key = g_strjoinv("\t", frames);
    CallStack *stack = g_hash_table_lookup(tally->stacks, key);
    if (!stack) {
        stack = record_append(tally->run->stacks, &call_stack_type);
        g_strfreev(stack->frames);
        *stack = (CallStack){g_steal_pointer(&frames)};
        g_hash_table_insert(tally->stacks, g_steal_pointer(&key), stack);
    }
    stack->seconds[tally->side] += period * NANOSECOND;
}

/* A symbol's line is "PERIOD<tab>[.] SYMBOL", padded, and perhaps with more columns. Each of its
 * stacks follows as "PERIOD FRAME<tab>FRAME...". */
static void read_line(Tally *tally, const char *line)
{
    char *rest;
    double period = g_ascii_strtod(line, &rest);
    rest += strspn(rest, " ");
    if (g_str_has_prefix(rest, "\t[") && strstr(rest, "] ")) {
        const char *start = strstr(rest, "] ") + strlen("] ");
        g_autofree char *symbol = g_strndup(start, strcspn(start, "\t"));
        add_symbol(tally, symbol_name(symbol), period);
    } else if (period > 0) {
        add_stack(tally, rest, period);
    }
}

double profile_read(const SideDir *dir, const char *folder, Side side, BenchmarkRun *run,
                    GError **error)
{
    g_autofree char *recording = g_build_filename(folder, RECORDING, NULL);
    // clang-format off
    char *argv[] = {"perf", "report", "--stdio", "--quiet", "--no-children", "--sort=symbol",
                    "--fields=period,symbol", "--field-separator=\t",
                    "--call-graph=folded,0,caller,function,period",
                    "--input", recording, NULL};
    // clang-format on
    g_autofree char *text = tool_run(dir, argv, PERF_TIMEOUT, error);
    if (!text)
        return 0;
    g_autoptr(GHashTable) shifts = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) stacks = table_by_text(NULL);
    FOR_EACH (ProfileShift, shift, run->profile)
        g_hash_table_insert(shifts, shift->symbol, shift);
    FOR_EACH (CallStack, stack, run->stacks)
        g_hash_table_insert(stacks, g_strjoinv("\t", stack->frames), stack);

    Tally tally = {run, side, shifts, stacks};
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
        read_line(&tally, line);
    FOR_EACH (ProfileShift, shift, run->profile)
        shift->share[side] /= tally.total;
    if (!(tally.total > 0))
        fail(error, "`perf` took no samples");
    return tally.total * NANOSECOND;
}

/* Each line is "PERIOD FRAME<tab>FRAME...", and a frame "FUNCTION PATH:LINE", from the inside out.
 */
GArray *profile_costs(const SideDir *dir, const char *folder, const char *symbol, double timeout)
{
    g_autofree char *recording = g_build_filename(folder, RECORDING, NULL);
    g_autofree char *list = g_strdup_printf("file://%s/symbol", folder); /* it may hold commas */
    g_autofree char *line = g_strconcat(symbol, "\n", NULL);
    // clang-format off
    char *argv[] = {"perf", "report", "--stdio", "--quiet", "--no-children", "--sort=symbol",
                    "--symbols", list, "--field-separator=\t", "--max-stack=8", "--inline",
                    "--full-source-path", "--call-graph=folded,0,callee,srcline,period",
                    "--input", recording, NULL};
    // clang-format on
    g_autofree char *text = own_write(list + strlen("file://"), line, strlen(line), NULL)
                                ? tool_run(dir, argv, timeout, NULL)
                                : NULL;
    g_autoptr(GRegex) frame = g_regex_new("[^\t]*? (/[^\t]*:\\d+)[^\t]*\t?|[^\t]+\t?", 0, 0, NULL);
    GArray *costs = costs_new();
    for (char *rest = text, *chain; (chain = strsep(&rest, "\n"));) {
        g_autofree char *frames = g_regex_replace(frame, chain, -1, 0, "\\1\n", 0, NULL);
        if (frames && g_ascii_isdigit(*chain))
            g_array_append_vals(costs,
                                &(Cost){g_intern_string(frames), g_ascii_strtod(chain, NULL)}, 1);
    }
    return costs;
}

static double movement(const ProfileShift *shift)
{
    return shift->share[SIDE_HEAD] - shift->share[SIDE_BASE];
}

/* Shares are compared, since the host's speed moves all times together. */
const ProfileShift *profile_culprit(const BenchmarkRun *run, const double seconds[SIDE_COUNT])
{
    const ProfileShift *best = NULL, *only = NULL;
    double inverse = (1 / seconds[SIDE_BASE] + 1 / seconds[SIDE_HEAD]) / FREQUENCY;
    FOR_EACH (const ProfileShift, shift, run->profile) {
        double mean = (shift->share[SIDE_BASE] + shift->share[SIDE_HEAD]) / 2;
        if (movement(shift) > LEAST_RISE * sqrt(mean * (1 - mean) * inverse) &&
            movement(shift) > (best ? movement(best) : LEAST_SHIFT))
            best = shift;
        if (mean > NEARLY_ALL && seconds[SIDE_HEAD] > seconds[SIDE_BASE])
            only = shift;
    }
    best = best ? best : only;
    return best && !g_str_equal(best->symbol, NO_SYMBOL) ? best : NULL;
}

/* What one symbol gains the others lose, so a gain goes before a loss of about its size. */
static int by_movement(const void *first, const void *second)
{
    double a = movement(*(ProfileShift *const *)first),
           b = movement(*(ProfileShift *const *)second);
    a = fabs(a) + (a > 0 ? LEAST_SHIFT : 0);
    b = fabs(b) + (b > 0 ? LEAST_SHIFT : 0);
    return ORDER(b, a);
}

static int by_time(const void *first, const void *second)
{
    const double *one = (*(CallStack *const *)first)->seconds,
                 *other = (*(CallStack *const *)second)->seconds;
    double a = fmax(one[SIDE_BASE], one[SIDE_HEAD]), b = fmax(other[SIDE_BASE], other[SIDE_HEAD]);
    return ORDER(b, a);
}

void profile_rank(BenchmarkRun *run)
{
    g_ptr_array_sort(run->stacks, by_time);
    g_ptr_array_set_size(run->stacks, MIN(run->stacks->len, MOST_STACKS));

    GPtrArray *shifts = run->profile;
    for (guint i = shifts->len; i-- > 0;) {
        if (fabs(movement(shifts->pdata[i])) < LEAST_SHIFT)
            g_ptr_array_remove_index_fast(shifts, i);
    }
    g_ptr_array_sort(shifts, by_movement);
    g_ptr_array_set_size(shifts, MIN(shifts->len, MOST_SHIFTS));
}
