#include "engine/stages.h"

#include "config/tighten.h"
#include "runner/git/repository.h"
#include "util/file.h"
#include "util/list.h"

static Config *keep(Pipeline *pipeline, Config *config)
{
    if (config)
        g_ptr_array_add(pipeline->configs, config);
    return config;
}

/* NULL with no error if that side has no such file. */
static Config *read_file(Pipeline *pipeline, Side side, const char *path, GError **error)
{
    g_autoptr(GString) bytes = NULL;
    if (!repository_read(pipeline->repository, side, path, CONFIG_LIMIT, &bytes, error) || !bytes)
        return NULL;
    return keep(pipeline, config_parse(bytes->str, bytes->len, path, error));
}

static Config *read_side(Pipeline *pipeline, Side side, GError **error)
{
    return read_file(pipeline, side, CONFIG_FILE, error);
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

/* With --dirty, whoever edits the file is also the one who asks, so it stands as it is. */
static void reconcile(Pipeline *pipeline, Config *head, Config *base)
{
    config_mark_new(head, base);
    report_keys(pipeline, "head's config differs from base's in", config_differences(head, base));
    if (!pipeline->request->dirty)
        report_keys(pipeline, "base's config is stricter, and wins until this is merged, for",
                    config_tighten(head, base));
}

/* Under Actions the checkout is the change's own work, so a file in it answers to base's copy. */
static Config *read_base_copy(Pipeline *pipeline, const char *path)
{
    const char *root = repository_directory(pipeline->repository);
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_autofree char *inside = root ? g_build_filename(root, "/", NULL) : NULL;
    bool answers = pipeline->request->actions && inside && g_str_has_prefix(whole, inside);
    return answers ? read_file(pipeline, SIDE_BASE, whole + strlen(inside), NULL) : NULL;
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

bool stage_configure_head(Pipeline *pipeline, GError **error)
{
    const char *path = pipeline->request->config_path;
    Config *head =
        path ? keep(pipeline, config_load(path, error)) : read_side(pipeline, SIDE_HEAD, error);
    return adopt(pipeline, head, error);
}

static Config *read_base(Pipeline *pipeline)
{
    if (pipeline->request->config_path)
        return read_base_copy(pipeline, pipeline->request->config_path);

    g_autoptr(GError) unusable = NULL;
    Config *base = read_side(pipeline, SIDE_BASE, &unusable);
    pipeline->base_unconfigured = !base;
    if (unusable)
        comparison_report(pipeline->comparison, SEVERITY_NOTE, NULL,
                          "base's config is unusable, so head's was used for both: %s",
                          unusable->message);
    return base;
}

bool stage_configure(Pipeline *pipeline, GError **error)
{
    Config *base = pipeline->recipes[SIDE_BASE] = read_base(pipeline);
    pipeline->result->gate = base ? g_strdup(base->name) : NULL; /* in case head's is broken */
    if (!stage_configure_head(pipeline, error))
        return false;
    if (base)
        reconcile(pipeline, pipeline->config, base);
    return true;
}

/* An old commit is built by its own config, if it has one that can be read. */
static bool adopt_yardstick(Pipeline *pipeline, GError **error)
{
    FOR_EACH_SIDE (side)
        pipeline->recipes[side] = read_side(pipeline, side, NULL);
    return adopt(pipeline, read_revision(pipeline, pipeline->request->yardstick, error), error);
}

bool stage_configure_yardstick(Pipeline *pipeline, GError **error)
{
    const Request *request = pipeline->request;
    if (!(request->config_path ? stage_configure_head : adopt_yardstick)(pipeline, error))
        return false;
    pipeline->harness_commit = request->yardstick;

    /* Whatever changed a program's output in the past was accepted then. */
    FOR_EACH (Benchmark, benchmark, pipeline->config->benchmarks)
        g_clear_pointer(&benchmark->output, g_strfreev);
    return true;
}
