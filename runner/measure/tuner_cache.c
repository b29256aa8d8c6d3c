#include "runner/measure/tuner_cache.h"

#include "util/list.h"
#include "util/own.h"
#include "util/text.h"

#define DECISION_LIMIT (64 * MEBIBYTE)

static char *const decisions[] = {"*.best_config",    /* Inductor's kernels */
                                  "inductor/cache/*", /* its choices under max-autotune */
                                  "*.autotune.json",  /* Triton */
                                  "*/xla_gpu_per_fusion_autotune_cache_dir/*", /* XLA */
                                  "own/tensorrt/*", /* the timing cache of docs/recipes.md */
                                  NULL};

static bool note_decision(G_GNUC_UNUSED const char *path, const char *relative,
                          const struct stat *status, void *found, G_GNUC_UNUSED GError **error)
{
    if (S_ISREG(status->st_mode) && text_matches(decisions, relative))
        g_ptr_array_add(found, g_strdup(relative));
    return true;
}

/* Paths relative to the side's caches. */
static GPtrArray *list_decisions(const SideDir *dir, GError **error)
{
    g_autofree char *caches = side_dir_locate(dir, dir->cache);
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    return file_walk(caches, note_decision, found, error) ? g_steal_pointer(&found) : NULL;
}

static char *locate(const SideDir *dir, const char *relative)
{
    g_autofree char *path = g_build_filename(dir->cache, relative, NULL);
    return side_dir_locate(dir, path);
}

bool tuner_cache_share(const SideDir *base, const SideDir *head, GError **error)
{
    g_autoptr(GPtrArray) found = list_decisions(base, error);
    FOR_EACH (const char, relative, found) {
        g_autofree char *from = locate(base, relative), *to = locate(head, relative);
        g_autoptr(GString) decision = file_read(from, DECISION_LIMIT, error);
        if (!decision || !own_write(to, decision->str, decision->len, error))
            return false;
    }
    return found;
}

static bool is_shared(const SideDir *base, const SideDir *head, const char *relative)
{
    g_autofree char *theirs = locate(base, relative), *ours = locate(head, relative);
    g_autoptr(GString) one = file_read(theirs, DECISION_LIMIT, NULL);
    g_autoptr(GString) other = file_read(ours, DECISION_LIMIT, NULL);
    return one && other && g_string_equal(one, other);
}

GStrv tuner_cache_find_own(const SideDir *base, const SideDir *head, GError **error)
{
    g_autoptr(GPtrArray) found = list_decisions(head, error);
    GStrv caches = found ? g_new0(char *, 1) : NULL;
    FOR_EACH (const char, relative, found) {
        g_autofree char *cache = g_strndup(relative, strcspn(relative, "/"));
        if (!is_shared(base, head, relative))
            strv_add_once(&caches, cache);
    }
    return caches;
}

bool tuner_cache_forget(const SideDir *head, char *const *caches, GError **error)
{
    FOR_EACH_TEXT (cache, caches) {
        g_autofree char *path = locate(head, cache);
        if (!own_remove(path, error) || !own_folder(path, error))
            return false;
    }
    return true;
}
