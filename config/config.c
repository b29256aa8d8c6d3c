/* Freeing a config, and asking it things. parse.c makes one. */
#include "config/config.h"

#include "config/keys.h"
#include "util/list.h"
#include "util/text.h"

void config_free(Config *config)
{
    FOR_EACH (Benchmark, benchmark, config->benchmarks) {
        GateRules *rules = &benchmark->rules;
        g_strfreev(rules->gate);
        g_strfreev(rules->newly_higher);
        g_strfreev(rules->newly_lower);
        g_clear_pointer(&rules->thresholds[SIDE_BASE], g_ptr_array_unref);
        g_clear_pointer(&rules->limits[SIDE_BASE], g_ptr_array_unref);
    }
    settings_clear(&config_section, config);
    g_free(config->text);
    g_free(config);
}

Benchmark *config_benchmark(const Config *config, const char *name)
{
    return settings_find(config->benchmarks, name);
}

char *config_benchmark_names(const Config *config)
{
    g_auto(GStrv) names = NULL;
    FOR_EACH (const Benchmark, benchmark, config->benchmarks)
        strv_add(&names, benchmark->name);
    return strv_summary(names, 20);
}

const Benchmark *config_reader(const Config *config, const char *name, bool has_format,
                               GError **error)
{
    const Benchmark *benchmark = config_benchmark(config, name);
    if (benchmark && (has_format || benchmark_reports(benchmark) || benchmark->phases->len > 0))
        return benchmark;
    g_autofree char *known = config_benchmark_names(config);
    if (benchmark)
        fail(error, "benchmark `%s` has no `format`, `metrics` or `phases`", name);
    else
        fail(error, "the config has no benchmark `%s`, only %s", name, known);
    return NULL;
}

static bool commands_mention(const Config *config, const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    bool mentioned = config->build && strstr(config->build, name);
    FOR_EACH (const Benchmark, benchmark, config->benchmarks)
        mentioned = mentioned || (benchmark->run && strstr(benchmark->run, name));
    return mentioned;
}

bool config_ignores(const Config *config, const char *path)
{
    if (g_str_equal(path, CONFIG_FILE) || !path_matches(config->ignore, path))
        return false;
    g_auto(GStrv) defaults = g_strsplit(section_key(&config_section, "ignore")->fallback, " ", -1);
    FOR_EACH_TEXT (glob, config->ignore) {
        if (!strv_has(defaults, glob) && path_matches_one(glob, path))
            return true;
    }
    return !path_matches(config->sources, path) && !commands_mention(config, path);
}

bool config_ignores_all(const Config *config, char *const *paths)
{
    FOR_EACH_TEXT (path, paths) {
        if (!config_ignores(config, path))
            return false;
    }
    return true;
}
