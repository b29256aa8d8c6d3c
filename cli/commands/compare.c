/* Commands and options become a config, written as JSON, which is also YAML. So they are checked,
 * defaulted and stored exactly as a file's would be. */
#include "cli/run_options.h"
#include "util/list.h"

/* Options that set the benchmark's key of the same name. */
static const struct {
    const char *key, *argument, *help;
} key_options[] = {
    {"format", "F", "Compare what this harness format yields, not wall time"},
    {"results", "FILE", "Read the results from this file, not from standard output"},
    {"gate", "GLOB", "Judge these metrics"},
    {"output", "stdout|FILE", "Require the same output from every command"},
    {"range", "NAME", "With --gpu, measure only inside this NVTX range"},
    {"iterations", "fixed|adaptive", "With --gpu, whether launches are fitted to a time budget"},
    {"warmup", "N", "Untimed runs of each command"},
    {"timeout", "10m", "The limit for one process"},
    {"budget", "5m", "The time after which an undecided row stops"},
};
#define KEY_OPTIONS G_N_ELEMENTS(key_options)

typedef struct {
    RunOptions shared;
    GStrv values[KEY_OPTIONS];
    GStrv names, matrix, phases;
    bool gpu, cold_cache;
} Options;

static bool parse_options(Options *options, Call *call, GError **error)
{
    const GOptionEntry own[] = {
        OPTION_TEXTS("name", &options->names, "NAME", "Name the commands: once for each, in order"),
        OPTION_TEXTS("matrix", &options->matrix, "VAR=A,B", "Measure a row for each value"),
        OPTION_TEXTS("phase", &options->phases, "NAME=PATTERN", "Read a duration from the log"),
        OPTION_FLAG("gpu", &options->gpu, "Time the kernels through CUPTI"),
        OPTION_FLAG("cold-cache", &options->cold_cache, "With --gpu, flush L2 before each launch"),
        RUN_OPTIONS(options->shared),
        {0},
    };
    GOptionEntry entries[KEY_OPTIONS + G_N_ELEMENTS(own)];
    for (size_t i = 0; i < KEY_OPTIONS; i++)
        entries[i] = (GOptionEntry)OPTION_TEXTS(key_options[i].key, &options->values[i],
                                                key_options[i].argument, key_options[i].help);
    memcpy(entries + KEY_OPTIONS, own, sizeof own);
    return run_options_parse(call, entries, &options->shared, error);
}

static cJSON *one_or_many(GStrv values)
{
    int count = (int)g_strv_length(values);
    return count == 1 ? cJSON_CreateString(*values)
                      : cJSON_CreateStringArray((const char *const *)values, count);
}

/* From NAME=VALUE options, where `separator` may separate several values. */
static bool add_map(cJSON *benchmark, const char *key, GStrv assignments, const char *separator,
                    GError **error)
{
    cJSON *map = assignments ? cJSON_AddObjectToObject(benchmark, key) : NULL;
    FOR_EACH_TEXT (assignment, assignments) {
        g_auto(GStrv) parts = g_strsplit(assignment, "=", 2);
        if (g_strv_length(parts) < 2 || !*parts[1])
            return fail(error, "`%s` is not NAME=VALUE", assignment);
        g_auto(GStrv) values = g_strsplit(parts[1], separator, -1);
        cJSON_AddItemToObject(map, parts[0], one_or_many(values));
    }
    return true;
}

static bool add_variants(cJSON *benchmark, GStrv names, GStrv commands, GError **error)
{
    guint count = g_strv_length(commands);
    if (count < 2)
        return fail(error, "give two or more commands, each in quotes, or none to use `variants`");
    if (names && g_strv_length(names) != count)
        return fail(error, "give --name once for each of the %u commands", count);
    cJSON *variants = cJSON_AddObjectToObject(benchmark, "variants");
    for (guint i = 0; i < count; i++) {
        if (names && g_strv_contains((const char *const *)names + i + 1, names[i]))
            return fail(error, "two commands are called `%s`; give each its own --name", names[i]);
        g_autofree char *numbered = g_strdup_printf("command %u", i + 1);
        cJSON_AddStringToObject(variants, names ? names[i] : numbered, commands[i]);
    }
    return true;
}

static Config *config_from_options(const Options *options, GStrv commands, GError **error)
{
    g_autoptr(cJSON) document = cJSON_CreateObject();
    cJSON *benchmark = json_add_item(cJSON_AddArrayToObject(document, "benchmarks"));
    cJSON_AddStringToObject(benchmark, "name", "compare");
    cJSON_AddBoolToObject(benchmark, "gpu", options->gpu);
    cJSON_AddBoolToObject(benchmark, "cold_cache", options->cold_cache);
    for (size_t i = 0; i < KEY_OPTIONS; i++) {
        if (options->values[i])
            cJSON_AddItemToObject(benchmark, key_options[i].key, one_or_many(options->values[i]));
    }
    if (!add_variants(benchmark, options->names, commands, error) ||
        !add_map(benchmark, "matrix", options->matrix, ",", error) ||
        !add_map(benchmark, "phases", options->phases, "\n", error))
        return NULL;
    g_autofree char *text = cJSON_PrintUnformatted(document);
    Config *config = config_parse(text, strlen(text), NULL, error);
    if (!config)
        fail_within(error, "in the options, ");
    return config;
}

static Config *choose_config(const Options *options, GStrv commands, GError **error)
{
    const char *path = options->shared.request.config_path;
    bool shaped =
        options->names || options->matrix || options->phases || options->gpu || options->cold_cache;
    for (size_t i = 0; i < KEY_OPTIONS; i++)
        shaped = shaped || options->values[i];
    bool from_file = path || g_file_test(CONFIG_FILE, G_FILE_TEST_EXISTS);
    if (!path && (*commands || shaped || !from_file))
        return config_from_options(options, commands, error);
    if (*commands || shaped) {
        fail(error, "--config says what to run and how; it goes with no commands or their options");
        return NULL;
    }
    return config_load(path, error);
}

bool command_compare(Call *call, GError **error)
{
    Options options = {0};
    if (!parse_options(&options, call, error))
        return false;
    g_autoptr(Config) config = choose_config(&options, call->arguments, error);
    if (!config)
        return false;

    options.shared.request.config = config;
    options.shared.delivery.unstored = !options.shared.delivery.db;
    g_autoptr(Result) result = pipeline_run(&mode_compare, &options.shared.request);
    call->status = deliver(result, &options.shared.delivery);
    return true;
}
