#include "cli/stages.h"

#include "cli/selection.h"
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
    if (!pipeline->request->dirty && !pipeline->request->retrospective)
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

static bool choose_given(Pipeline *pipeline, const char *path, GError **error)
{
    Config *base = pipeline->recipes[SIDE_BASE] = read_base_copy(pipeline, path);
    pipeline->result->gate = base ? g_strdup(base->name) : NULL;
    pipeline->config = keep(pipeline, config_load(path, error));
    if (pipeline->config && base)
        reconcile(pipeline, pipeline->config, base);
    return pipeline->config;
}

static bool choose_configs(Pipeline *pipeline, GError **error)
{
    const Request *request = pipeline->request;
    if (request->config_path)
        return choose_given(pipeline, request->config_path, error);

    g_autoptr(GError) unusable = NULL;
    Config *base = pipeline->recipes[SIDE_BASE] = read_side(pipeline, SIDE_BASE, &unusable);
    pipeline->result->gate = base ? g_strdup(base->name) : NULL; /* in case head's is broken */
    if (unusable && request->kind == KIND_RUN)
        comparison_report(pipeline->comparison, SEVERITY_NOTE, NULL,
                          "base's config is unusable, so head's was used for both: %s",
                          unusable->message);

    if (request->benchmarks_from) {
        pipeline->recipes[SIDE_HEAD] = read_side(pipeline, SIDE_HEAD, NULL);
        pipeline->config = read_revision(pipeline, request->benchmarks_from, error);
    } else {
        pipeline->config = read_side(pipeline, SIDE_HEAD, error);
        pipeline->base_unconfigured = !base;
    }
    if (!pipeline->config && !*error)
        pipeline->config = read_uncommitted(pipeline, error);
    if (pipeline->config && base && !request->benchmarks_from)
        reconcile(pipeline, pipeline->config, base);
    return pipeline->config;
}

bool stage_configure(Pipeline *pipeline, GError **error)
{
    if (!choose_configs(pipeline, error))
        return false;
    FOR_EACH_SIDE (side) {
        if (!pipeline->recipes[side])
            pipeline->recipes[side] = pipeline->config;
    }
    selection_configure(pipeline->request, pipeline->config, pipeline->result);

    g_autoptr(GPtrArray) rows = selection_rows(pipeline->request, pipeline->config, error);
    if (rows && rows->len == 0) {
        comparison_report(pipeline->comparison, SEVERITY_NOTE, NULL,
                          "there are more shards than rows, and shard %u has none",
                          pipeline->request->shard);
        pipeline->comparison->skipped = true;
    }
    return rows;
}
