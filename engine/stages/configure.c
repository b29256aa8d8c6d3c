#include "engine/stages.h"

#include "config/differences.h"
#include "config/tighten.h"
#include "engine/pack.h"
#include "runner/git/repository.h"
#include "util/file.h"
#include "util/list.h"
#include "util/log.h"
#include "util/text.h"

/* Past the limit of a config, so that it is the parser that refuses one. */
#define LARGEST_READ (64 * CONFIG_LIMIT)

static Config *keep(Pipeline *pipeline, Config *config)
{
    if (config)
        g_ptr_array_add(pipeline->configs, config);
    return config;
}

/* NULL with no error if that side has no such file. */
static Config *read_side(Pipeline *pipeline, Side side, GError **error)
{
    g_autoptr(GString) bytes = NULL;
    if (!repository_read(pipeline->repository, side, CONFIG_FILE, CONFIG_LIMIT, &bytes, error) ||
        !bytes)
        return NULL;
    return keep(pipeline, config_parse(bytes->str, bytes->len, CONFIG_FILE, error));
}

/* A side need not have a config that works: the change may be the one that adds or repairs it. A
 * file that cannot be fetched is an error, though, since it may be the stricter one. */
static bool read_recipe(Pipeline *pipeline, Side side, const char *path, GError **error)
{
    g_autoptr(GString) bytes = NULL;
    if (!repository_read(pipeline->repository, side, path, LARGEST_READ, &bytes, error))
        return false;
    g_autoptr(GError) unusable = NULL;
    if (bytes)
        pipeline->recipes[side] =
            keep(pipeline, config_parse(bytes->str, bytes->len, path, &unusable));
    if (unusable)
        comparison_report(
            pipeline->comparison, SEVERITY_NOTE, NULL,
            "%s's config is unusable, so the one that is measured stood in for it: %s",
            side_names[side], unusable->message);
    return true;
}

static Config *read_revision(Pipeline *pipeline, const char *name, GError **error)
{
    Repository *repository = pipeline->repository;
    g_autoptr(Revision) revision = record_new(&revision_type);
    if (!repository_resolve(repository, name, revision, error) ||
        !repository_set_side(repository, SIDE_HEAD, revision, error))
        return NULL;
    Config *config = read_side(pipeline, SIDE_HEAD, error);
    const Revision *head = &pipeline->comparison->sides[SIDE_HEAD];
    return repository_set_side(repository, SIDE_HEAD, head, *error ? NULL : error) ? config : NULL;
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
    return bytes ? keep(pipeline, config_parse(bytes->str, bytes->len, CONFIG_FILE, error)) : NULL;
}

static void report_keys(Pipeline *pipeline, const char *lead, GStrv keys)
{
    g_autofree char *summary = strv_summary(keys, 12);
    if (keys)
        comparison_report(pipeline->comparison, SEVERITY_WARNING, NULL, "%s %s", lead, summary);
    g_strfreev(keys);
}

/* Under Actions the checkout is the change's own work, so a file in it answers to base's copy. */
static bool read_base_copy(Pipeline *pipeline, const char *path, GError **error)
{
    const char *root = repository_directory(pipeline->repository);
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_autofree char *inside = root ? g_build_filename(root, "/", NULL) : NULL;
    bool answers = pipeline->request->actions && inside && g_str_has_prefix(whole, inside);
    return !answers || read_recipe(pipeline, SIDE_BASE, whole + strlen(inside), error);
}

static bool adopt(Pipeline *pipeline, Config *config, GError **error)
{
    pipeline->config = config || *error ? config : read_uncommitted(pipeline, error);
    FOR_EACH_SIDE (side) {
        if (!pipeline->recipes[side])
            pipeline->recipes[side] = pipeline->config;
    }
    return pipeline->config;
}

/* Whoever has just edited the file expects the edit to count. */
static bool check_work_tree(Pipeline *pipeline, const Config *committed, GError **error)
{
    const char *root = repository_directory(pipeline->repository);
    g_autofree char *path = root ? g_build_filename(root, CONFIG_FILE, NULL) : NULL;
    if (!path || pipeline->request->dirty || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return true;
    g_autoptr(GString) bytes = file_read(path, LARGEST_READ, error);
    g_autofree char *text = bytes ? text_decode(bytes->str, bytes->len) : NULL;
    if (!text || g_str_equal(text, committed->text))
        return text;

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
    Config *head =
        path ? keep(pipeline, config_load(path, error)) : read_side(pipeline, SIDE_HEAD, error);
    return (path || !head || check_work_tree(pipeline, head, error)) &&
           adopt(pipeline, head, error);
}

static bool read_both(Pipeline *pipeline, GError **error)
{
    const char *path = pipeline->request->config_path;
    if (path ? !read_base_copy(pipeline, path, error)
             : !read_recipe(pipeline, SIDE_BASE, CONFIG_FILE, error))
        return false;
    Config *base = pipeline->recipes[SIDE_BASE];
    pipeline->base_unconfigured = !path && !base;
    pipeline->result->gate = base ? g_strdup(base->name) : NULL; /* in case head's is broken */
    return stage_configure_head(pipeline, error);
}

static bool read_packed(Pipeline *pipeline, GError **error)
{
    FOR_EACH_SIDE (side) {
        const char *text = pipeline->pack->configs[side];
        if (text && !(pipeline->recipes[side] =
                          keep(pipeline, config_parse(text, strlen(text), CONFIG_FILE, error))))
            return false;
    }
    pipeline->base_unconfigured = pipeline->pack->base_unconfigured;
    return adopt(pipeline, pipeline->recipes[SIDE_HEAD], error);
}

static bool configure_both(Pipeline *pipeline, GError **error)
{
    if (!(pipeline->pack ? read_packed : read_both)(pipeline, error))
        return false;
    const char *path = pipeline->request->config_path;
    Config *base = pipeline->recipes[SIDE_BASE];
    if (base == pipeline->config)
        return true;
    g_auto(GStrv) work = config_work_differences(pipeline->config, base);
    if (work && !pipeline->pack)
        strv_add(&pipeline->comparison->edited, path ? path : CONFIG_FILE);
    report_keys(pipeline, "head's config differs from base's in",
                config_differences(pipeline->config, base));
    config_relate(pipeline->config, base);
    return true;
}

/* With --dirty, whoever edits the file is also the one who asks, so it stands as it is. */
bool stage_configure(Pipeline *pipeline, GError **error)
{
    if (!configure_both(pipeline, error))
        return false;
    Config *base = pipeline->recipes[SIDE_BASE];
    if (base != pipeline->config && !pipeline->comparison->sides[SIDE_HEAD].dirty)
        report_keys(pipeline, "base's config is stricter, and wins until this is merged, for",
                    config_tighten(pipeline->config, base));
    return true;
}

/* Whatever changed a program's output in the past was accepted then, and today's limits did not
 * hold. */
static void overlook_the_past(Config *config)
{
    FOR_EACH (Benchmark, benchmark, config->benchmarks) {
        g_clear_pointer(&benchmark->output, g_strfreev);
        g_clear_pointer(&benchmark->rules.limits[SIDE_HEAD], g_ptr_array_unref);
    }
}

/* Every benchmark is tried on base, however much newer it is. */
bool stage_configure_unjudged(Pipeline *pipeline, GError **error)
{
    pipeline->comparison->measure_only = true;
    if (!configure_both(pipeline, error))
        return false;
    pipeline->base_unconfigured = true;
    FOR_EACH (Benchmark, benchmark, pipeline->config->benchmarks)
        benchmark->only = SIDE_COUNT;
    overlook_the_past(pipeline->config);
    return true;
}

/* An old commit is built by its own config, if it has one that can be read. */
static bool adopt_yardstick(Pipeline *pipeline, GError **error)
{
    FOR_EACH_SIDE (side) {
        if (!read_recipe(pipeline, side, CONFIG_FILE, error))
            return false;
    }
    return adopt(pipeline, read_revision(pipeline, pipeline->request->yardstick, error), error);
}

bool stage_configure_yardstick(Pipeline *pipeline, GError **error)
{
    const Request *request = pipeline->request;
    if (!(request->config_path ? stage_configure_head : adopt_yardstick)(pipeline, error))
        return false;
    pipeline->harness_commit = request->yardstick;
    overlook_the_past(pipeline->config);
    return true;
}
