#include "runner/explain/origins.h"

#include "helpers/tracer/protocol.h"
#include "runner/explain/source_lines.h"
#include "runner/gpu/injection.h"
#include "runner/gpu/recording.h"
#include "runner/gpu/shapes.h"
#include "runner/process/process.h"
#include "util/file.h"
#include "util/list.h"

#define TREE_VARIABLE "NOISEGATE_ORIGINS"
#define LINE_PREFIX "noisegate at "

/* PyTorch's ranges are "aten::mm, seq = 3, op_id = 7" or, going backward, "MmBackward0, ...". */
#define OPERATOR "^(\\w+::\\w+|\\w+Backward\\d*)(?=,|$)"

Facts *origins_variables(const SideDir *dir, const char *folder, GError **error)
{
    g_autofree char *tracer = injection_find_tracer(error);
    if (!tracer)
        return NULL;
    Facts *variables = injection_variables(tracer, folder);
    g_autofree char *hook = process_helper_path("cases/sitecustomize.py");
    g_autofree char *hooks = g_path_get_dirname(hook);
    facts_set(variables, "PYTHONPATH", hooks);
    facts_set(variables, TREE_VARIABLE, dir->tree);
    facts_set(variables, TRACER_HOOK_VARIABLE, hook);
    return variables;
}

typedef struct {
    Suspect *suspect;
    GArray *costs;         /* one for each launch */
    GPtrArray *operations; /* the same, interned; "" for none */
} Search;

/* A case's kernel counts only inside that case. */
static GArray *work_of(const Metric *row, const Recording *recording, const Trace *trace)
{
    FOR_EACH (const TimedCase, timed, trace->cases) {
        if (g_strcmp0(timed->name, row->case_name) == 0)
            return timed->work;
    }
    return row->case_name ? NULL : recording->work;
}

/* `open` are the ranges around the call, outermost first. */
static void add_launch(Search *search, const GPtrArray *open, const Call *call, const Work *work,
                       const GRegex *pattern)
{
    g_autoptr(GString) frames = g_string_new(NULL);
    g_autofree char *operation = NULL;
    FOR_EACH (const Range, range, open) {
        g_autoptr(GMatchInfo) match = NULL;
        if (g_str_has_prefix(range->name, LINE_PREFIX))
            g_string_prepend(g_string_prepend_c(frames, '\n'), range->name + strlen(LINE_PREFIX));
        else if (!operation && range->thread == call->thread &&
                 g_regex_match(pattern, range->name, 0, &match))
            operation = g_match_info_fetch(match, 0);
    }
    Cost cost = {g_intern_string(frames->str), (double)(work->time.end - work->time.start)};
    g_array_append_val(search->costs, cost);
    g_ptr_array_add(search->operations, (char *)g_intern_string(operation ? operation : ""));
}

static void search_process(Search *search, const Recording *recording, const Trace *trace)
{
    const Metric *row = search->suspect->rows[SIDE_HEAD];
    const GArray *all = work_of(row, recording, trace);
    if (!all)
        return;
    g_autoptr(GHashTable) launches = g_hash_table_new(NULL, NULL);
    FOR_EACH_VALUE (Work, work, all) {
        g_autofree char *grid = shape_dimensions(work->shape->grid);
        if (work->shape->symbol == row->symbol[SIDE_HEAD] &&
            row_has_fact(row, SIDE_HEAD, "grid", grid))
            g_hash_table_insert(launches, GUINT_TO_POINTER(work->correlation), work);
    }
    g_autoptr(GRegex) pattern = g_regex_new(OPERATOR, 0, 0, NULL);
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    for (guint i = 0, next = 0; i < recording->calls->len; i++) {
        const Call *call = &g_array_index(recording->calls, Call, i);
        const Work *work = g_hash_table_lookup(launches, GUINT_TO_POINTER(call->correlation));
        if (!work)
            continue;
        for (guint at = open->len; at-- > 0;) {
            if (((Range *)open->pdata[at])->end_call <= i)
                g_ptr_array_remove_index(open, at);
        }
        for (; next < recording->ranges->len; next++) {
            Range *range = &g_array_index(recording->ranges, Range, next);
            if (range->first_call > i)
                break;
            if (range->end_call > i)
                g_ptr_array_add(open, range);
        }
        add_launch(search, open, call, work, pattern);
    }
}

static bool read_process(const char *path, const char *relative G_GNUC_UNUSED,
                         const struct stat *status G_GNUC_UNUSED, void *data, GError **error)
{
    GArray *searches = data;
    g_autoptr(Trace) trace = trace_new();
    g_auto(Recording) recording = {0};
    if (!recording_read(&recording, path, trace, error))
        return false;
    FOR_EACH_VALUE (Search, search, searches)
        search_process(search, &recording, trace);
    return true;
}

/* The operator of the longest launch from the line, or NULL. */
static const char *operation_at(const Search *search, SourceLine line)
{
    g_autofree char *frame =
        line.file ? g_strdup_printf("/%s:%u\n", line.file, line.number) : g_strdup("");
    const char *operation = "";
    double longest = 0;
    for (guint i = 0; i < search->costs->len; i++) {
        const Cost *cost = &g_array_index(search->costs, Cost, i);
        if (cost->weight > longest && strstr(cost->frames, frame)) {
            longest = cost->weight;
            operation = search->operations->pdata[i];
        }
    }
    return *operation ? operation : NULL;
}

bool origins_read(const char *folder, const GPtrArray *suspects, SideDir *const dirs[SIDE_COUNT],
                  char *const *changed, GError **error)
{
    g_autoptr(GArray) searches = g_array_new(FALSE, FALSE, sizeof(Search));
    FOR_EACH (Suspect, suspect, suspects)
        g_array_append_vals(searches, &(Search){suspect, costs_new(), g_ptr_array_new()}, 1);
    bool read = file_walk(folder, read_process, searches, error);
    FOR_EACH_VALUE (Search, search, searches) {
        search->suspect->launch = source_line_choose(dirs, changed, search->costs);
        search->suspect->operation = operation_at(search, search->suspect->launch);
        g_array_unref(search->costs);
        g_ptr_array_unref(search->operations);
    }
    return read;
}
