#include "runner/measure/reach.h"

#include "gate/verdict/policy.h"
#include "runner/artifacts/content.h"
#include "runner/process/exec_log.h"
#include "util/file.h"
#include "util/list.h"

typedef enum { SAME, DEVICE_CODE_DIFFERS, DIFFERS } Difference;

typedef struct {
    const SideDir *dirs[SIDE_COUNT];
    GHashTable *differences; /* by path: a Difference, for each that has been compared */
} Sides;

static Difference compare_files(const Sides *sides, const char *path)
{
    Digest parts[SIDE_COUNT][PART_COUNT] = {0};
    struct stat status[SIDE_COUNT];
    g_autofree char *base = side_dir_locate(sides->dirs[SIDE_BASE], path);
    g_autofree char *head = side_dir_locate(sides->dirs[SIDE_HEAD], path);
    bool has_base = stat(base, &status[SIDE_BASE]) == 0,
         has_head = stat(head, &status[SIDE_HEAD]) == 0;
    if (!has_base || !has_head)
        return has_base == has_head ? SAME : DIFFERS;
    if (!S_ISREG(status[SIDE_HEAD].st_mode) || status[SIDE_BASE].st_ino == status[SIDE_HEAD].st_ino)
        return SAME;
    if (!content_read_file(&(Content){parts[SIDE_BASE]}, base, NULL) ||
        !content_read_file(&(Content){parts[SIDE_HEAD]}, head, NULL))
        return DIFFERS;
    Difference difference = SAME;
    for (Part part = 0; part < PART_COUNT; part++) {
        if (!digest_equal(parts[SIDE_BASE][part], parts[SIDE_HEAD][part]))
            difference = MAX(difference, part == PART_DEVICE ? DEVICE_CODE_DIFFERS : DIFFERS);
    }
    return difference;
}

/* Whatever lies outside the side dirs is the same for both. */
static Difference difference_of(const Sides *sides, const char *path)
{
    void *known = NULL;
    if (path_below(sides->dirs[SIDE_BASE]->folder, path) &&
        !g_hash_table_lookup_extended(sides->differences, path, NULL, &known))
        g_hash_table_insert(sides->differences, g_strdup(path),
                            known = GINT_TO_POINTER(compare_files(sides, path)));
    return GPOINTER_TO_INT(known);
}

/* Python opens bytecode in place of its source: beside that, or below a folder for all of it. */
static char *source_of(const SideDir *dir, const char *path)
{
    g_autofree char *bytecode = g_build_filename(dir->folder, "bytecode", NULL);
    const char *name = strrchr(path, '/'), *tail = path_below(bytecode, path);
    if (!g_str_has_suffix(path, ".pyc") || !name)
        return g_strdup(path);
    const char *start = tail ? tail - 1 : path;
    g_autoptr(GString) source = g_string_new_len(start, name + strcspn(name, ".") - start);
    g_string_replace(source, "/__pycache__/", "/", 0);
    return g_strconcat(source->str, ".py", NULL);
}

typedef struct {
    bool any;    /* of the files that were used differs, or may */
    bool beyond; /* one does that is neither Python nor device code, nor made by a JIT */
} Reach;

static void look_at_uses(const Sides *sides, const Execution *execution, Reach *reach)
{
    g_autoptr(GHashTable) written = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const Use, use, execution->uses) {
        if (use->kind == USE_OUTPUT)
            g_hash_table_add(written, use->real);
    }
    reach->any |= !list_at(execution->uses, 0);
    FOR_EACH (const Use, use, execution->uses) {
        g_autofree char *path = source_of(execution->dir, use->real);
        reach->any |= use->kind == USE_UNSEEN;
        reach->beyond |= use->kind == USE_UNSEEN && path_below(execution->dir->tree, path);
        bool cached = path_below(execution->dir->cache, path), code = use->kind == USE_LIBRARY;
        if (!code && (cached || g_hash_table_contains(written, use->real)))
            continue;
        Difference difference = difference_of(sides, path);
        reach->any |= difference != SAME;
        reach->beyond |= difference == DIFFERS && !cached && !g_str_has_suffix(path, ".py");
    }
}

static bool any_differs(const Sides *sides, char *const *files)
{
    FOR_EACH_TEXT (file, files) {
        if (difference_of(sides, file) != SAME)
            return true;
    }
    return false;
}

/* By case, or under WHOLE_PROCESS. */
static GHashTable *totals_of(const Execution *execution)
{
    GHashTable *totals = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (Reading, reading, execution->readings) {
        bool timed =
            reading->source == SOURCE_HARNESS && g_strcmp0(reading->timer, TIMER_CASE) == 0;
        if (timed || reading->launched)
            g_hash_table_insert(totals, timed ? reading->case_name : WHOLE_PROCESS, reading);
    }
    return totals;
}

GHashTable *reach_untouched(const Execution *base, const Execution *head)
{
    g_autoptr(GHashTable) differences = table_by_text(NULL);
    Sides sides = {{base->dir, head->dir}, differences};
    Reach reach = {0};
    look_at_uses(&sides, base, &reach);
    look_at_uses(&sides, head, &reach);

    g_autoptr(GHashTable) before = totals_of(base), after = totals_of(head);
    GHashTable *untouched = table_by_text(NULL);
    FOR_EACH_ENTRY (name, reading, after) {
        const Reading *ours = g_hash_table_lookup(before, name), *theirs = reading;
        bool files = *(char *)name ? reach.beyond : reach.any;
        if (ours && ours->launched && ours->launched == theirs->launched && !files &&
            !any_differs(&sides, ours->files) && !any_differs(&sides, theirs->files))
            g_hash_table_add(untouched, g_strdup(name));
    }

    /* What a program reports by itself may come from any of its cases. */
    guint count = g_hash_table_size(untouched);
    if (benchmark_times_itself(head->row->benchmark) && count &&
        count == g_hash_table_size(before) && count == g_hash_table_size(after))
        g_hash_table_add(untouched, g_strdup(WHOLE_PROCESS));
    return untouched;
}
