#include "runner/measure/profile.h"

#include "runner/process/process.h"
#include "runner/process/shell.h"
#include "util/list.h"
#include "util/text.h"

#include <math.h>

#define PERF_TIMEOUT 600

/* The clock works in virtual machines, and on hybrid CPUs gives one table, which cycles do not.
 * The build-id cache would copy every binary into the user's home folder. */
GStrv profile_wrapper(const char *recording)
{
    return g_strdupv((char *[]){"perf", "record", "--event=cpu-clock", "--freq=4000",
                                "--no-buildid-cache", "--output", (char *)recording, "--", NULL});
}

static bool run_perf(const SideDir *dir, char *const *argv, Outcome *outcome, GError **error)
{
    g_auto(GStrv) env = side_dir_environment(dir);
    env = g_environ_unsetenv(env, "DEBUGINFOD_URLS");
    Process process = {.argv = (const char *const *)argv,
                       .directory = dir->tree,
                       .env = env,
                       .timeout = PERF_TIMEOUT};
    return process_run(&process, outcome, error);
}

bool profile_usable(const SideDir *dir, const char *recording, GError **error)
{
    g_auto(GStrv) env = side_dir_environment(dir);
    g_autofree char *perf = shell_find_program("perf", dir->tree, env);
    if (!perf)
        return fail(error, "`perf` is not installed");
    g_auto(GStrv) argv = profile_wrapper(recording);
    strv_add(&argv, "true");
    return run_perf(dir, argv, NULL, NULL) ||
           fail(error, "`perf record` does not work here; it needs a perf that suits this kernel, "
                       "and kernel.perf_event_paranoid at 2 or less");
}

/* A row is "PERIOD<tab>[.] SYMBOL", padded, and perhaps with more columns. Addresses that have no
 * symbol mean nothing on the other side, so they count as one. */
static char *read_row(const char *row, double *period)
{
    g_auto(GStrv) cells = g_strsplit(row, "\t", 3);
    const char *symbol = cells[0] && cells[1] ? strstr(cells[1], "] ") : NULL;
    if (!symbol)
        return NULL;
    *period = g_ascii_strtod(cells[0], NULL);
    symbol += strlen("] ");
    bool address = g_ascii_isdigit(*symbol);
    return g_strchomp(g_strdup(address ? "(no symbol)" : symbol));
}

static ProfileShift *shift_for(GHashTable *known, GPtrArray *shifts, const char *symbol)
{
    ProfileShift *shift = g_hash_table_lookup(known, symbol);
    if (!shift) {
        shift = record_append(shifts, &profile_shift_type);
        *shift = (ProfileShift){g_strdup(symbol)};
        g_hash_table_insert(known, shift->symbol, shift);
    }
    return shift;
}

bool profile_read(const SideDir *dir, const char *recording, Side side, GPtrArray *shifts,
                  GError **error)
{
    char *argv[] = {"perf",
                    "report",
                    "--stdio",
                    "--quiet",
                    "--no-children",
                    "--sort=symbol",
                    "--fields=period,symbol",
                    "--field-separator=\t",
                    "--input",
                    (char *)recording,
                    NULL};
    g_auto(Outcome) outcome = {0};
    if (!run_perf(dir, argv, &outcome, error))
        return false;
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (ProfileShift, shift, shifts)
        g_hash_table_insert(known, shift->symbol, shift);

    g_autofree char *text = text_decode(outcome.out->str, outcome.out->len);
    g_auto(GStrv) rows = g_strsplit(text, "\n", -1);
    double total = 0;
    FOR_EACH_TEXT (row, rows) {
        double period = 0;
        g_autofree char *symbol = read_row(row, &period);
        if (symbol)
            shift_for(known, shifts, symbol)->share[side] += period;
        total += period;
    }
    FOR_EACH (ProfileShift, shift, shifts)
        shift->share[side] /= total;
    return total > 0 || fail(error, "`perf` took no samples");
}

static double movement(const ProfileShift *shift)
{
    return shift->share[SIDE_HEAD] - shift->share[SIDE_BASE];
}

/* What one symbol gains the others lose, so a gain goes before a loss of about its size. */
static int by_movement(const void *first, const void *second)
{
    double a = movement(*(ProfileShift *const *)first),
           b = movement(*(ProfileShift *const *)second);
    a = fabs(a) + (a > 0 ? LEAST_SHIFT : 0);
    b = fabs(b) + (b > 0 ? LEAST_SHIFT : 0);
    return (a < b) - (a > b);
}

void profile_rank(GPtrArray *shifts)
{
    for (guint i = shifts->len; i-- > 0;) {
        if (fabs(movement(shifts->pdata[i])) < LEAST_SHIFT)
            g_ptr_array_remove_index_fast(shifts, i);
    }
    g_ptr_array_sort(shifts, by_movement);
    g_ptr_array_set_size(shifts, MIN(shifts->len, MOST_SHIFTS));
}
