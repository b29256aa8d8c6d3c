/* A change that halves a benchmark's loop reads as a gain, and no rule can tell that from a real
 * one. What can be told is which files are the benchmark's own, so that the report names them. */
#include "engine/stages.h"

#include "config/rows.h"
#include "config/workload.h"
#include "runner/process/environment.h"
#include "util/file.h"
#include "util/list.h"
#include "util/text.h"

#define SOURCE_LIMIT (64 * MEBIBYTE)

/* The row's commands and variables, as one text with the variables filled in. A server is what is
 * measured, and no part of the benchmark. */
static char *commands_of(const Config *config, const MatrixRow *row)
{
    const Benchmark *benchmark = row->benchmark;
    g_autoptr(Facts) texts = facts_new();
    facts_merge(texts, config->env);
    facts_merge(texts, benchmark->env);
    facts_merge(texts, row->values);
    const char *commands[] = {benchmark->run, benchmark->prepare, benchmark->before};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (commands[i])
            facts_append(texts, (char[]){(char)('0' + i), '\0'}, commands[i]);
    }
    g_autoptr(Facts) expanded = environment_expand(NULL, texts);
    return facts_join(expanded, "\n");
}

static GStrv named_files(const Pipeline *pipeline)
{
    GStrv globs = NULL;
    FOR_EACH (const MatrixRow, row, pipeline->rows) {
        g_autofree char *commands = commands_of(pipeline->config, row);
        workload_add_named(&globs, commands);
    }
    return globs;
}

static bool is_workload(const Pipeline *pipeline, char *const *named, const char *path,
                        bool *answer, GError **error)
{
    g_autofree char *rooted = g_strconcat("/", path, NULL);
    *answer = path_matches(pipeline->config->harness, path) || text_matches(named, rooted) ||
              workload_by_name(path);
    if (*answer || !workload_may_define(path))
        return true;
    g_autoptr(GString) text = NULL;
    if (!repository_read(pipeline->repository, SIDE_HEAD, path, SOURCE_LIMIT, &text, error))
        return false;
    *answer = text && workload_defines(text->str);
    return true;
}

bool stage_find_edits(Pipeline *pipeline, GError **error)
{
    g_autoptr(GHashTable) old = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH_TEXT (path, pipeline->paths[SIDE_BASE])
        g_hash_table_add(old, (char *)path);

    g_auto(GStrv) named = named_files(pipeline);
    FOR_EACH_TEXT (path, pipeline->changed) {
        bool edited = false;
        if (g_hash_table_contains(old, path) && !config_ignores(pipeline->config, path) &&
            !is_workload(pipeline, named, path, &edited, error))
            return false;
        if (edited)
            strv_add(&pipeline->comparison->edited, path);
    }
    return true;
}
