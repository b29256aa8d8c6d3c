#include "engine/stages/build_key.h"

#include "config/rows.h"
#include "runner/gpu/nvml.h"
#include "util/list.h"
#include "util/text.h"

/* Variables that say which job or terminal this is. With these in the key, no CI job would ever
 * reuse a build. One that a command names counts all the same. */
static char *const incidental[] = {
    /* CI systems and schedulers */
    "GITHUB_*", "RUNNER_*", "NOISEGATE_*", "CI_*", "GITLAB_*", "BUILDKITE_*", "JENKINS_*",
    "HUDSON_*", "BUILD_ID", "BUILD_NUMBER", "BUILD_TAG", "BUILD_URL", "BUILD_DISPLAY_NAME",
    "JOB_*NAME", "JOB_*URL", "RUN_*_URL", "CHANGE_*", "BRANCH_NAME", "EXECUTOR_NUMBER",
    "GIT_BRANCH", "GIT_*COMMIT", "SLURM_*", "SLURMD_*", "HOSTNAME",
    /* Shells, terminals and systemd */
    "_", "SHLVL", "COLUMNS", "LINES", "TERM", "TERM_*", "TERMCAP", "TMUX*", "STY", "WINDOW",
    "WINDOWID", "SSH_*", "GPG_TTY", "VSCODE_*", "XDG_SESSION_*", "DBUS_*", "INVOCATION_ID",
    "JOURNAL_STREAM", "SYSTEMD_EXEC_PID", NULL};

static void add(GChecksum *sum, const char *text)
{
    text = text ? text : "";
    g_checksum_update(sum, (const guchar *)text, (gssize)strlen(text) + 1);
}

/* The tree's path is among the variables, as $PWD. */
static void add_environment(GChecksum *sum, const SideDir *dir, const Config *recipe,
                            const char *commands)
{
    g_auto(GStrv) env = side_dir_environment(dir);
    qsort(env, g_strv_length(env), sizeof *env, list_by_text);
    FOR_EACH_TEXT (variable, env) {
        g_autofree char *name = g_strndup(variable, strcspn(variable, "="));
        g_autofree char *plain = g_strconcat("$", name, NULL);
        g_autofree char *braced = g_strconcat("${", name, NULL);
        if (!text_matches(incidental, name) || facts_get(recipe->env, name) ||
            strstr(commands, plain) || strstr(commands, braced))
            add(sum, variable);
    }
}

char *build_setting_key(const Pipeline *pipeline, Side side, const char *packages)
{
    const char *build = pipeline->recipes[side]->build ? pipeline->recipes[side]->build : "";
    g_autofree char *virtualenv = g_strdup_printf("%d", pipeline->config->virtualenv);
    g_autofree char *inputs = facts_join(pipeline->comparison->inputs, "\n");
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    add(sum, NOISEGATE_VERSION);
    add(sum, pipeline->comparison->hardware.cpu); /* for -march=native, on a disk that is shared */
    add(sum, build);
    add(sum, inputs);
    add(sum, virtualenv);
    FOR_EACH_TEXT (root, pipeline->python.roots)
        add(sum, root);
    add(sum, packages);
    add_environment(sum, pipeline->dirs[side], pipeline->recipes[side], build);
    return g_strdup(g_checksum_get_string(sum));
}

/* The config file is left out, so that correcting a benchmark's command builds nothing. */
char *build_key(const Pipeline *pipeline, Side side, const char *setting, GError **error)
{
    Overlay harness = {pipeline->config->harness, pipeline->request->yardstick};
    g_autofree char *files =
        repository_describe_checkout(pipeline->repository, side, &harness, CONFIG_FILE, error);
    g_autofree char *both = files ? g_strconcat(setting, files, NULL) : NULL;
    return both ? g_compute_checksum_for_string(G_CHECKSUM_SHA256, both, -1) : NULL;
}

/* An engine is built for one model of GPU. A JIT files its code by that anyway. */
static void add_gpus(GChecksum *sum)
{
    g_autoptr(Nvml) nvml = nvml_open(NULL);
    NvmlDevice *device;
    for (guint i = 0; nvml && (device = nvml_device_at(nvml, i)); i++) {
        Gpu *gpu = record_new(&gpu_type);
        nvml_describe(nvml, device, gpu);
        add(sum, gpu->model);
        record_free(gpu);
    }
}

static char *extend(const Pipeline *pipeline, const char *key, const char *commands, bool prepares)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    add(sum, key);
    add(sum, commands);
    add_environment(sum, pipeline->dirs[SIDE_BASE], pipeline->config, commands);
    if (prepares)
        add_gpus(sum);
    return g_strdup(g_checksum_get_string(sum));
}

/* A build that was made again need not have come out the same. */
char *build_prepare_key(const Pipeline *pipeline, GError **error)
{
    const BuildRecord *build = pipeline->builds[SIDE_BASE].record;
    const char *prepare = pipeline->config->prepare;
    g_autofree char *setting = build ? g_strdup_printf("%" G_GINT64_FORMAT, build->began)
                                     : build_setting_key(pipeline, SIDE_BASE, NULL);
    g_autofree char *key = build_key(pipeline, SIDE_BASE, setting, error);
    return key ? extend(pipeline, key, prepare ? prepare : "", prepare) : NULL;
}

/* A row may use what earlier ones left, and base's code is compared with all that head compiled. */
char *build_rows_key(const Pipeline *pipeline, const char *prepare_key)
{
    g_autoptr(GString) commands = g_string_new(NULL);
    bool prepares = false;
    FOR_EACH (const MatrixRow, row, pipeline->rows) {
        const Benchmark *benchmark = row->benchmark;
        g_autofree char *env = facts_join(benchmark->env, "\n");
        g_autofree char *cases = row->cases ? g_strjoinv("\n", row->cases) : NULL;
        const char *texts[] = {row->name,
                               cases,
                               env,
                               benchmark->prepare,
                               benchmark->before,
                               benchmark->service.start,
                               benchmark->run};
        for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
            g_string_append_printf(commands, "%zu %s\n", i, texts[i] ? texts[i] : "");
        prepares = prepares || benchmark->prepare;
    }
    return extend(pipeline, prepare_key, commands->str, prepares);
}
