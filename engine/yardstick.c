#include "engine/yardstick.h"

#include "util/log.h"

/* NULL with no error if the commit has none. */
static Config *config_of(Repository *repository, const Revision *revision, GError **error)
{
    g_autoptr(GString) text = NULL;
    repository_read_at(repository, revision->commit, CONFIG_FILE, CONFIG_LIMIT, &text, error);
    return text ? config_parse(text->str, text->len, CONFIG_FILE, error) : NULL;
}

static bool has_benchmark(Repository *repository, const char *name, const char *benchmark)
{
    g_autoptr(GError) unusable = NULL;
    g_autoptr(Revision) revision = record_new(&revision_type);
    g_autoptr(Config) config = repository_resolve(repository, name, revision, &unusable)
                                   ? config_of(repository, revision, &unusable)
                                   : NULL;
    if (unusable)
        log_line("taking the benchmarks from HEAD, not %s: %s", name, unusable->message);
    return config && (!benchmark || config_benchmark(config, benchmark));
}

Config *yardstick_choose(Request *request, Repository *repository, const char *newest,
                         const char *benchmark, GError **error)
{
    const char *name = request->yardstick;
    if (!name)
        name = has_benchmark(repository, newest, benchmark) ? newest : "HEAD";
    g_autoptr(Revision) revision = record_new(&revision_type);
    if (!repository_resolve(repository, name, revision, error))
        return NULL;
    request->yardstick = g_intern_string(revision->commit);
    request->config = request->config_path ? config_load(request->config_path, error)
                                           : config_of(repository, revision, error);
    if (request->config || *error)
        return request->config;

    const char *root = repository_directory(repository);
    g_autofree char *uncommitted = g_build_filename(root ? root : ".", CONFIG_FILE, NULL);
    if ((request->config = config_load(uncommitted, error)))
        log_line("%s has no " CONFIG_FILE ", so the one on disk is used", name);
    return request->config;
}
