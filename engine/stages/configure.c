/* Which config counts. Each side is built by its own config, its *recipe*. Both sides run the
 * benchmarks of one config: head's, or the yardstick's. That config also builds a side that has no
 * usable one of its own. */
#include "engine/stages.h"

#include "config/differences.h"
#include "config/tighten.h"
#include "engine/pack.h"
#include "util/file.h"
#include "util/list.h"
#include "util/log.h"

#include <stdlib.h>

/* More than a config may have, so that a recipe which is too large counts as unusable. */
#define LARGEST_READ (64 * CONFIG_LIMIT)

static Config *keep(Pipeline *pipeline, Config *config)
{
    if (config)
        g_ptr_array_add(pipeline->configs, config);
    return config;
}

/* NULL if there are no bytes. */
static Config *read_bytes(Pipeline *pipeline, const GString *bytes, const char *name,
                          GError **error)
{
    return bytes ? keep(pipeline, config_parse(bytes->str, bytes->len, name, error)) : NULL;
}

/* NULL with no error if head has no such file. */
static Config *read_head(Pipeline *pipeline, GError **error)
{
    g_autoptr(GString) bytes = NULL;
    repository_read(pipeline->repository, SIDE_HEAD, CONFIG_FILE, CONFIG_LIMIT, &bytes, error);
    return read_bytes(pipeline, bytes, CONFIG_FILE, error);
}

static Config *read_text(Pipeline *pipeline, const char *text, GError **error)
{
    return keep(pipeline, config_parse(text, strlen(text), CONFIG_FILE, error));
}

/* A side need not have a config that works: the change may be the one that adds or repairs it. A
 * file that cannot be fetched is an error, though, since it may be the stricter one. */
static bool read_recipe(Pipeline *pipeline, Side side, const char *path, GError **error)
{
    g_autoptr(GString) bytes = NULL;
    if (!repository_read(pipeline->repository, side, path, LARGEST_READ, &bytes, error))
        return false;
    g_autoptr(GError) unusable = NULL;
    pipeline->recipes[side] = read_bytes(pipeline, bytes, path, &unusable);
    if (unusable)
        comparison_report(
            pipeline->comparison, SEVERITY_NOTE, NULL,
            "%s's config is unusable, so the one that is measured stood in for it: %s",
            side_names[side], unusable->message);
    return true;
}

/* So that a new user can try the gate before committing anything. */
static Config *read_uncommitted(Pipeline *pipeline, GError **error)
{
    const char *root = repository_directory(pipeline->repository);
    g_autofree char *path = root ? g_build_filename(root, CONFIG_FILE, NULL) : NULL;
    if (!path || !g_file_test(path, G_FILE_TEST_EXISTS)) {
        fail(error, "head has no " CONFIG_FILE "; `noisegate init` writes one");
        return NULL;
    }
    comparison_report(pipeline->comparison, SEVERITY_NOTE, NULL,
                      "head has no " CONFIG_FILE ", so the one on disk was used");
    g_autoptr(GString) bytes = file_read(path, CONFIG_LIMIT, error);
    return read_bytes(pipeline, bytes, CONFIG_FILE, error);
}

static void report_keys(Pipeline *pipeline, const char *lead, GStrv keys)
{
    g_autofree char *summary = strv_summary(keys, 12);
    if (keys)
        comparison_report(pipeline->comparison, SEVERITY_WARNING, NULL, "%s %s", lead, summary);
    g_strfreev(keys);
}

/* The part of `path` below the folder `root`, or NULL. Links that lead to the root are followed,
 * and those below it are not, since the change may have made them. */
static char *path_in_checkout(const char *root, const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL), *real_root = realpath(root, NULL);
    for (const char *slash = whole; real_root && slash; slash = strchr(slash + 1, '/')) {
        g_autofree char *folder = g_strndup(whole, slash + 1 - whole);
        g_autofree char *real = realpath(folder, NULL);
        if (g_strcmp0(real, real_root) == 0)
            return g_strdup(slash + 1);
    }
    return NULL;
}

/* Under Actions, the change may have edited the file given by --config. So base's copy of that file
 * is read too, and can make the gate stricter. */
static bool read_base_copy(Pipeline *pipeline, const char *path, GError **error)
{
    const char *root = repository_directory(pipeline->repository);
    g_autofree char *name =
        root && pipeline->request->actions ? path_in_checkout(root, path) : NULL;
    return !name || read_recipe(pipeline, SIDE_BASE, name, error);
}

/* Makes `config` the one that is measured, and the recipe of any side that has none. If it is NULL
 * with no error, the work tree's file stands in. */
static bool adopt(Pipeline *pipeline, Config *config, GError **error)
{
    pipeline->config = config || *error ? config : read_uncommitted(pipeline, error);
    FOR_EACH_SIDE (side) {
        if (!pipeline->recipes[side])
            pipeline->recipes[side] = pipeline->config;
    }
    return pipeline->config;
}

/* Listing the changes would fetch a submodule whose pin moved, so it waits for the configs. A side
 * may need one that only its own config lists. */
static bool list_changes(Pipeline *pipeline, GError **error)
{
    g_auto(GStrv) chosen = g_strdupv(pipeline->config->submodules);
    FOR_EACH_SIDE (side) {
        FOR_EACH_TEXT (glob, chosen ? pipeline->recipes[side]->submodules : NULL)
            strv_add_once(&chosen, glob);
    }
    repository_choose_submodules(pipeline->repository, chosen);
    pipeline->changed = repository_changed(pipeline->repository, error);
    return pipeline->changed;
}

/* Warns of uncommitted edits to the config: whoever made them expects them to count. */
static bool check_work_tree(Pipeline *pipeline, const Config *committed, GError **error)
{
    const char *root = repository_directory(pipeline->repository);
    g_autofree char *path = root ? g_build_filename(root, CONFIG_FILE, NULL) : NULL;
    if (!path || pipeline->request->dirty || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return true;
    g_autoptr(Config) on_disk = config_load(path, NULL); /* if it is broken, it has been edited */
    if (on_disk && g_str_equal(on_disk->text, committed->text))
        return true;

    g_autoptr(Revision) checked_out = record_new(&revision_type);
    if (!repository_resolve(pipeline->repository, "HEAD", checked_out, error))
        return false;
    if (g_str_equal(checked_out->commit, pipeline->comparison->sides[SIDE_HEAD].commit)) {
        const Finding *finding = comparison_report(
            pipeline->comparison, SEVERITY_WARNING, NULL,
            CONFIG_FILE " has uncommitted edits, which this run does not use; commit them, or give "
                        "--dirty");
        log_line("warning: %s", finding->message);
    }
    return true;
}

bool stage_configure_head(Pipeline *pipeline, GError **error)
{
    const char *path = pipeline->request->config_path;
    Config *head = path ? keep(pipeline, config_load(path, error)) : read_head(pipeline, error);
    return (path || !head || check_work_tree(pipeline, head, error)) &&
           adopt(pipeline, head, error) && list_changes(pipeline, error);
}

/* Matches head's benchmarks with base's, and warns of the keys that differ. */
static void relate_to_base(Pipeline *pipeline)
{
    Config *base = pipeline->recipes[SIDE_BASE];
    if (base == pipeline->config)
        return;
    report_keys(pipeline, "head's config differs from base's in",
                config_differences(pipeline->config, base));
    config_relate(pipeline->config, base);
}

bool stage_configure(Pipeline *pipeline, GError **error)
{
    const char *path = pipeline->request->config_path;
    if (path ? !read_base_copy(pipeline, path, error)
             : !read_recipe(pipeline, SIDE_BASE, CONFIG_FILE, error))
        return false;
    Config *base = pipeline->recipes[SIDE_BASE];
    pipeline->base_unconfigured = !path && !base;
    pipeline->result->gate = base ? g_strdup(base->name) : NULL; /* in case head's is broken */
    if (!stage_configure_head(pipeline, error))
        return false;
    g_auto(GStrv) work = base ? config_work_differences(pipeline->config, base) : NULL;
    if (work)
        strv_add(&pipeline->comparison->edited, path ? path : CONFIG_FILE);
    relate_to_base(pipeline);
    return true;
}

bool stage_configure_packed(Pipeline *pipeline, GError **error)
{
    FOR_EACH_SIDE (side) {
        const char *text = pipeline->pack->sides[side].config;
        if (text && !(pipeline->recipes[side] = read_text(pipeline, text, error)))
            return false;
    }
    pipeline->base_unconfigured = pipeline->pack->base_unconfigured;
    if (!adopt(pipeline, pipeline->recipes[SIDE_HEAD], error))
        return false;
    relate_to_base(pipeline);
    return true;
}

/* The stages change their config, so each run gets a copy of the yardstick's. */
bool stage_configure_yardstick(Pipeline *pipeline, GError **error)
{
    const Request *request = pipeline->request;
    FOR_EACH_SIDE (side) {
        if (!request->config_path && !read_recipe(pipeline, side, CONFIG_FILE, error))
            return false;
    }
    return adopt(pipeline, read_text(pipeline, request->config->text, error), error) &&
           list_changes(pipeline, error);
}

/* With --dirty, users judge their own edits, so base's config does not tighten head's. */
bool stage_tighten(Pipeline *pipeline, GError **error G_GNUC_UNUSED)
{
    Config *base = pipeline->recipes[SIDE_BASE];
    if (base != pipeline->config && !pipeline->comparison->sides[SIDE_HEAD].dirty)
        report_keys(pipeline, "base's config is stricter, and wins until this is merged, for",
                    config_tighten(pipeline->config, base));
    return true;
}

bool stage_try_all_on_base(Pipeline *pipeline, GError **error G_GNUC_UNUSED)
{
    pipeline->base_unconfigured = true;
    FOR_EACH (Benchmark, benchmark, pipeline->config->benchmarks)
        benchmark->only = SIDE_COUNT;
    return true;
}

/* Today's limits did not hold for old commits, and a calibration asks only about noise. */
bool stage_drop_limits(Pipeline *pipeline, GError **error G_GNUC_UNUSED)
{
    FOR_EACH (Benchmark, benchmark, pipeline->config->benchmarks)
        g_clear_pointer(&benchmark->rules.limits[SIDE_HEAD], g_ptr_array_unref);
    return true;
}

/* Whatever changed a program's output in the past was accepted then. */
bool stage_drop_output(Pipeline *pipeline, GError **error G_GNUC_UNUSED)
{
    FOR_EACH (Benchmark, benchmark, pipeline->config->benchmarks)
        g_clear_pointer(&benchmark->output, g_strfreev);
    return true;
}
