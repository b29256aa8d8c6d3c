#include "runner/explain/counters.h"

#include "gate/causes/traits.h"
#include "runner/explain/tool.h"
#include "runner/formats/scan.h"
#include "runner/gpu/ranks.h"
#include "runner/gpu/recording.h"
#include "util/file.h"
#include "util/list.h"
#include "util/own.h"

#include <math.h>

#define REPORT "counters"
#define SUFFIX ".ncu-rep" /* which ncu adds to that name */
#define SECTION "noisegate"
#define LOG "ncu.log"
#define COMPLAINT "==ERROR== "

#define OF_PEAK ".avg.pct_of_peak_sustained_elapsed"
#define TIME "gpu__time_duration.sum"
#define REQUESTS(kind) "l1tex__t_requests_pipe_lsu_mem_" kind ".sum"
#define SECTORS(kind) "l1tex__t_sectors_pipe_lsu_mem_" kind ".sum"
#define BYTES(kind) "smsp__sass_data_bytes_mem_" kind ".sum"
#define SHARED_CYCLES "l1tex__data_pipe_lsu_wavefronts_mem_shared"
#define CONFLICTS "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum"
#define ATOMIC_UNIT "lts__d_atomic_input_cycles_active.max.pct_of_peak_sustained_elapsed"
#define TENSOR_PIPE "sm__pipe_tensor_cycles_active" OF_PEAK
#define STALL(why, reason)                                                                         \
    {                                                                                              \
        "cycles an instruction stalled " why, UNIT_PLAIN, 1,                                       \
            "smsp__average_warps_issue_stalled_" reason "_per_issue_active.ratio"                  \
    }

/* A trait is `scale` times one of ncu's metrics, or times the sum, product or quotient of two. */
typedef struct {
    const char *name, *unit;
    double scale;
    const char *metric;
    char operation;
    const char *other;
} Counter;

/* An H100 reads these in 7 replays of a launch; sm__throughput alone would add 6. Integrated chips
 * lack those of DRAM, and a shared MIG slice those of L2 too. */
// clang-format off
static const Counter counters[] = {
    {DURATION, UNIT_SECONDS, 1e-9, TIME},
    {EXECUTED, UNIT_EVENTS, 1, "smsp__inst_executed.sum"},
    {ISSUE_USE, UNIT_FRACTION, 0.01, "sm__issue_active" OF_PEAK},
    {BANDWIDTH_USE, UNIT_FRACTION, 0.01, "dram__throughput" OF_PEAK},
    {DRAM_TRAFFIC, UNIT_BYTES, 1, "dram__bytes.sum"},
    {L2_HITS, UNIT_FRACTION, 0.01, "lts__t_sector_hit_rate.pct"},
    {LOADED, UNIT_BYTES, 1, BYTES("global_op_ld")},
    {LOAD_REQUESTS, UNIT_EVENTS, 1, REQUESTS("global_op_ld")},
    {LOAD_SECTORS, UNIT_EVENTS, 1, SECTORS("global_op_ld")},
    {LOAD_SPREAD, UNIT_PLAIN, 1, SECTORS("global_op_ld"), '/', REQUESTS("global_op_ld")},
    {LOAD_WIDTH, UNIT_PLAIN, 1. / 32, BYTES("global_op_ld"), '/', REQUESTS("global_op_ld")},
    {LOAD_USE, UNIT_FRACTION, 1. / 32, BYTES("global_op_ld"), '/', SECTORS("global_op_ld")},
    {STORED, UNIT_BYTES, 1, BYTES("global_op_st")},
    {STORE_SECTORS, UNIT_EVENTS, 1, SECTORS("global_op_st")},
    {STORE_SPREAD, UNIT_PLAIN, 1, SECTORS("global_op_st"), '/', REQUESTS("global_op_st")},
    {STORE_WIDTH, UNIT_PLAIN, 1. / 32, BYTES("global_op_st"), '/', REQUESTS("global_op_st")},
    {LOCAL_REQUESTS, UNIT_EVENTS, 1, REQUESTS("local_op_ld"), '+', REQUESTS("local_op_st")},
    {BANK_CONFLICTS, UNIT_EVENTS, 1, CONFLICTS},
    {CONFLICT_SHARE, UNIT_FRACTION, 1, CONFLICTS, '/', SHARED_CYCLES ".sum"},
    {SHARED_USE, UNIT_FRACTION, 0.01, SHARED_CYCLES OF_PEAK},
    {SHARED_ATOMICS, UNIT_EVENTS, 1, SHARED_CYCLES "_op_atom.sum"},
    {SHARED_ATOMIC_SHARE, UNIT_FRACTION, 1, SHARED_CYCLES "_op_atom.sum", '/', SHARED_CYCLES ".sum"},
    {ATOMIC_USE, UNIT_FRACTION, 0.01, ATOMIC_UNIT},
    {ATOMIC_TIME, UNIT_SECONDS, 1e-11, ATOMIC_UNIT, '*', TIME},
    {ACTIVE_THREADS, UNIT_PLAIN, 1, "smsp__thread_inst_executed_pred_on_per_inst_executed.ratio"},
    {TENSOR_USE, UNIT_FRACTION, 0.01, TENSOR_PIPE},
    {TENSOR_TIME, UNIT_SECONDS, 1e-11, TENSOR_PIPE, '*', TIME},
    {FP64_USE, UNIT_FRACTION, 0.01, "sm__pipe_fp64_cycles_active" OF_PEAK},
    {FP64_EXECUTED, UNIT_EVENTS, 1, "sm__inst_executed_pipe_fp64.sum"},
    {OCCUPANCY, UNIT_FRACTION, 0.01, "sm__warps_active.avg.pct_of_peak_sustained_active"},
    {GPU_FILL, UNIT_FRACTION, 0.01, "sm__warps_active" OF_PEAK},
    {OCCUPANCY_LIMIT, UNIT_FRACTION, 0.01, "sm__maximum_warps_per_active_cycle_pct"},
    {REGISTERS, UNIT_PLAIN, 1, "launch__registers_per_thread"},
    {SHARED_MEMORY, UNIT_BYTES, 1, "launch__shared_mem_per_block"},
    {THREADS, UNIT_PLAIN, 1, "launch__thread_count"},
    {BLOCKS, UNIT_PLAIN, 1, "launch__grid_size"},
    {BLOCK_SIZE, UNIT_PLAIN, 1, "launch__block_size"},
    STALL("on global or local memory", "long_scoreboard"),
    STALL("on a full queue to that memory", "lg_throttle"),
    STALL("on shared memory or special functions", "short_scoreboard"),
    STALL("on a full queue to those", "mio_throttle"),
    STALL("on a busy arithmetic pipe", "math_pipe_throttle"),
    STALL("on the previous result", "wait"),
    STALL("at barriers", "barrier"),
    STALL("at memory fences", "membar"),
    STALL("at branches", "branch_resolving"),
    STALL("on fetching code", "no_instruction"),
    STALL("asleep", "sleeping"),
};
// clang-format on

bool counters_can_read(const Suspect *suspect)
{
    FOR_EACH_SIDE (side) {
        const Metric *row = suspect->rows[side];
        if (row && kernel_is_collective(kernel_name(row->symbol[side]), true))
            return false;
    }
    return true;
}

/* A metric that the chip lacks is an error in --metrics, but only a warning in a section. */
static bool write_section(const char *folder, GError **error)
{
    g_auto(GStrv) names = NULL;
    for (const Counter *counter = counters; counter < counters + G_N_ELEMENTS(counters);
         counter++) {
        strv_add_once(&names, counter->metric);
        strv_add_once(&names, counter->other ? counter->other : counter->metric);
    }
    g_autoptr(GString) text =
        g_string_new("Identifier: \"" SECTION "\"\nDisplayName: \"" SECTION "\"\nHeader {\n");
    FOR_EACH_TEXT (name, names)
        g_string_append_printf(text, "  Metrics { Label: \"%s\" Name: \"%s\" }\n", name, name);
    g_string_append(text, "}\n");
    g_autofree char *path = g_build_filename(folder, SECTION ".section", NULL);
    return own_write(path, text->str, text->len, error);
}

GStrv counters_wrapper(const Profiling *profiling, bool on_request, GError **error)
{
    if (!write_section(profiling->folder, error))
        return NULL;
    g_auto(GStrv) symbols = NULL;
    FOR_EACH (const Suspect, suspect, profiling->suspects) {
        Side side = profiling->side;
        g_autofree char *symbol = g_regex_escape_string(suspect->rows[side]->symbol[side], -1);
        strv_add_once(&symbols, symbol);
    }
    g_autofree char *any = g_strjoinv("|", symbols);
    g_autofree char *kernels = g_strdup_printf("regex:^(%s)$", any);
    g_autofree char *report = g_build_filename(profiling->folder, REPORT, NULL);
    g_autofree char *log = g_build_filename(profiling->folder, LOG, NULL);
    // clang-format off
    return g_strdupv((char *[]){(char *)profiling->ncu,
        "--config-file", "off", "--clock-control", "none", "--target-processes", "all",
        "--profile-from-start", on_request ? "off" : "on",
        "--kernel-name-base", "mangled", "--kernel-name", kernels,
        "--filter-mode", "per-launch-config", "--launch-count", "1",
        "--section-folder", (char *)profiling->folder, "--section", SECTION,
        "--log-file", log, "--export", report, NULL});
    // clang-format on
}

static double value_of(const Counter *counter, const Facts *launch)
{
    double value = counter->scale * scan_grouped_number(facts_get(launch, counter->metric));
    double other = counter->other ? scan_grouped_number(facts_get(launch, counter->other)) : NAN;
    switch (counter->operation) {
    case '+':
        return value + counter->scale * other;
    case '*':
        return value * other;
    case '/':
        return other == 0 ? 0 : value / other;
    default:
        return value;
    }
}

/* `size` is "(256, 4, 1)", which a row has as "256x4". */
static bool row_has_size(const Metric *row, Side side, const char *fact, const char *size)
{
    g_autoptr(GString) text = g_string_new(size);
    g_string_replace(text, ", 1, 1)", "", 0);
    g_string_replace(text, ", 1)", "", 0);
    g_string_replace(text, ", ", "x", 0);
    return row_has_fact(row, side, fact, g_strstrip(g_strdelimit(text->str, "()", ' ')));
}

/* The shape and the registers tell it from other sizes, and from an autotuner's trials. */
static bool is_launch_of(const Facts *launch, const Metric *row, Side side)
{
    const char *registers = facts_get(launch, "launch__registers_per_thread");
    return g_strcmp0(facts_get(launch, "Kernel Name"), row->symbol[side]) == 0 && registers &&
           row_has_fact(row, side, "registers", registers) &&
           row_has_size(row, side, "grid", facts_get(launch, "Grid Size")) &&
           row_has_size(row, side, "block", facts_get(launch, "Block Size"));
}

static bool take_launch(const Facts *launch, Suspect *suspect, Side side)
{
    const Trait *known = traits_find(suspect->counters, DURATION);
    if (!suspect->rows[side] || (known && !isnan(known->value[side])) ||
        !is_launch_of(launch, suspect->rows[side], side))
        return false;
    for (const Counter *counter = counters; counter < counters + G_N_ELEMENTS(counters); counter++)
        traits_get(suspect->counters, counter->name, counter->unit, NAN)->value[side] =
            value_of(counter, launch);
    return true;
}

guint counters_read(char *csv, GPtrArray *suspects, Side side)
{
    g_auto(GStrv) columns = NULL;
    guint found = 0;
    for (const char *line; (line = scan_line(&csv));) {
        g_auto(GStrv) cells = *line == '"' ? scan_first_row(line) : NULL;
        if (!columns || !cells) {
            columns = columns ? columns : g_steal_pointer(&cells);
            continue;
        }
        g_autoptr(Facts) launch = facts_new();
        for (guint i = 0; columns[i] && cells[i]; i++)
            facts_append(launch, columns[i], cells[i]);
        FOR_EACH (Suspect, suspect, suspects)
            found += take_launch(launch, suspect, side);
    }
    return found;
}

bool counters_poll(void *data)
{
    Profiling *profiling = data;
    g_autofree char *report = g_build_filename(profiling->folder, REPORT SUFFIX, NULL);
    struct stat status;
    if (profiling->found < profiling->suspects->len && stat(report, &status) == 0 &&
        status.st_size != profiling->size) {
        // clang-format off
        char *argv[] = {(char *)profiling->ncu, "--config-file", "off", "--import", report, "--csv",
                        "--page", "raw", "--print-units", "base", "--print-kernel-base", "mangled", NULL};
        // clang-format on
        g_autofree char *csv =
            tool_run(profiling->dir, argv, seconds_until(profiling->deadline), NULL);
        profiling->found += csv ? counters_read(csv, profiling->suspects, profiling->side) : 0;
        profiling->size = status.st_size;
    }
    return profiling->found == profiling->suspects->len;
}

bool counters_collect(Profiling *profiling, const GError *failure, GError **error)
{
    profiling->size = 0; /* it may have been unreadable while it was open */
    if (counters_poll(profiling) || profiling->found)
        return true;
    g_autofree char *path = g_build_filename(profiling->folder, LOG, NULL);
    g_autoptr(GString) log = file_read(path, MEBIBYTE, NULL);
    g_autofree char *said =
        g_strconcat(failure ? failure->message : "", "\n", log ? log->str : "", NULL);
    const char *complaint = strstr(said, COMPLAINT);
    if (strstr(said, "ERR_NVGPUCTRPERM"))
        return fail(error, "only administrators may read this GPU's; one of them can load the "
                           "`nvidia` module with `NVreg_RestrictProfilingToAdminUsers=0`, or give "
                           "a container `--cap-add SYS_ADMIN`");
    if (strstr(said, "==PROF== Profiling \"") && !strstr(said, "100%") && !complaint)
        return fail(error, "`ncu` did not finish replaying a kernel; if that waits for another "
                           "kernel or GPU, leave `counters` out of `profile`");
    if (complaint)
        return fail(error, "`ncu` says: %s", complaint + strlen(COMPLAINT));
    return failure ? fail(error, "%s", failure->message)
                   : fail(error, "`ncu` did not see the kernels as they were measured");
}
