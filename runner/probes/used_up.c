#include "runner/probes/used_up.h"

#include "util/file.h"
#include "util/list.h"
#include "util/text.h"

#define MOST_NAMED 5

static bool is_named_output(const Benchmark *benchmark, const char *name)
{
    g_auto(GStrv) globs = g_strdupv(benchmark->output);
    if (benchmark_results_file(benchmark))
        strv_add(&globs, benchmark->results);
    FOR_EACH_TEXT (glob, globs) {
        if (path_matches_one(g_str_has_prefix(glob, "./") ? glob + 2 : glob, name))
            return true;
    }
    return false;
}

/* The real paths that the log shows as written, and never as read. */
static GHashTable *only_written(const GPtrArray *uses)
{
    GHashTable *paths = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const Use, use, uses) {
        if (use->kind == USE_OUTPUT)
            g_hash_table_add(paths, use->real);
    }
    FOR_EACH (const Use, use, uses) {
        if (use->kind == USE_INPUT || use->kind == USE_DATA)
            g_hash_table_remove(paths, use->real);
    }
    return paths;
}

/* What an earlier row wrote is no input. A build tool in the benchmark may rewrite its own records,
 * so what the build made counts only if it is gone or emptied. */
static bool was_input(const Execution *warm_up, const char *path, const struct stat *then,
                      gint64 opened)
{
    const SideDir *dir = warm_up->dir;
    gint64 written = file_nanoseconds(then->st_mtim) / 1000;
    struct stat now;
    if (written > dir->build_began && written <= dir->build_ended)
        return then->st_size && (lstat(path, &now) != 0 || !now.st_size);
    return written <= dir->prepared || (warm_up->row->benchmark->prepare && written > opened);
}

void used_up_check(const Execution *warm_up, TreeState *before, const GPtrArray *uses,
                   gint64 opened)
{
    g_autoptr(GHashTable) outputs = only_written(uses);
    g_auto(GStrv) changed = tree_state_changed(before, warm_up->dir);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    FOR_EACH_TEXT (name, changed) {
        g_autofree char *path = side_dir_locate(warm_up->dir, name);
        if (!g_hash_table_contains(outputs, path) &&
            !is_named_output(warm_up->row->benchmark, name) &&
            was_input(warm_up, path, g_hash_table_lookup(before, name), opened))
            g_strv_builder_add(builder, name);
    }
    g_auto(GStrv) inputs = g_strv_builder_end(builder);
    g_autofree char *names = strv_summary(inputs, MOST_NAMED);
    if (*inputs)
        row_report(warm_up->row, warm_up->arm, SEVERITY_WARNING,
                   "the warm-up changed or used up %s, so the timed runs may not do its work; "
                   "restore what each run needs in `before:`",
                   names);
}
