#include "engine/stages/build_key.h"

#include "engine/stages/python.h"
#include "util/list.h"
#include "util/text.h"

/* Variables that say which job or terminal this is. With these in the key, no CI job would ever
 * reuse a build. One that `build:` names counts all the same. */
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
static void add_environment(GChecksum *sum, const SideDir *dir, const Config *recipe)
{
    g_auto(GStrv) env = side_dir_environment(dir);
    qsort(env, g_strv_length(env), sizeof *env, list_by_text);
    FOR_EACH_TEXT (variable, env) {
        g_autofree char *name = g_strndup(variable, strcspn(variable, "="));
        g_autofree char *plain = g_strconcat("$", name, NULL);
        g_autofree char *braced = g_strconcat("${", name, NULL);
        if (!text_matches(incidental, name) || facts_get(recipe->env, name) ||
            strstr(recipe->build, plain) || strstr(recipe->build, braced))
            add(sum, variable);
    }
}

char *build_setting_key(const Pipeline *pipeline, Side side, const char *packages, GError **error)
{
    g_autofree char *python = python_set_up_text(pipeline, error);
    if (!python)
        return NULL;
    g_autofree char *inputs = facts_join(pipeline->comparison->inputs, "\n");
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    add(sum, NOISEGATE_VERSION);
    add(sum, pipeline->comparison->hardware.cpu); /* for -march=native, on a disk that is shared */
    add(sum, pipeline->recipes[side]->build);
    add(sum, inputs);
    add(sum, python);
    add(sum, packages);
    add_environment(sum, pipeline->dirs[side], pipeline->recipes[side]);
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
