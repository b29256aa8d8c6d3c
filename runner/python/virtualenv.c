#include "runner/python/virtualenv.h"

#include "runner/process/process.h"
#include "runner/process/shell.h"
#include "util/list.h"

#define HELPER "environment.py"
#define HELPER_TIMEOUT 600

bool python_is_installed(char *const *env)
{
    g_autofree char *python = shell_find_program("python3", NULL, env);
    return python;
}

/* In front of the runner's folders, but behind any of the side's, where a build may make a
 * virtualenv of its own. */
static void put_on_path(SideDir *dir, const char *folder)
{
    g_auto(GStrv) env = side_dir_environment(dir);
    const char *set = g_environ_getenv(env, "PATH");
    const char *path = set ? set : "/usr/bin:/bin", *rest = path;
    while ((*rest != '/' || g_str_has_prefix(rest, dir->folder)) && strchr(rest, ':'))
        rest = strchr(rest, ':') + 1;
    facts_printf(dir->env, "PATH", "%.*s%s/bin:%s", (int)(rest - path), path, folder, rest);
}

void virtualenv_use(SideDir *dir)
{
    g_autofree char *folder = g_build_filename(dir->folder, "venv", NULL);
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        return;
    facts_set(dir->env, "VIRTUAL_ENV", folder);
    put_on_path(dir, folder);
}

bool virtualenv_create(SideDir *dir, char *const *roots, GError **error)
{
    g_autofree char *folder = g_build_filename(dir->folder, "venv", NULL);
    g_autofree char *helper = process_helper_path(HELPER);
    g_auto(GStrv) command = g_strdupv((char *[]){"python3", helper, "layer", folder, NULL});
    FOR_EACH_TEXT (root, roots) {
        g_autofree char *path = g_canonicalize_filename(root, dir->tree);
        strv_add(&command, path);
    }
    g_auto(GStrv) env = side_dir_environment(dir);
    Process process = {.argv = (const char *const *)command,
                       .directory = dir->tree, /* where pyenv finds the project's version */
                       .env = env,
                       .timeout = HELPER_TIMEOUT};
    if (!process_run(&process, NULL, error))
        return fail_within(error, "cannot make a virtualenv (`virtualenv: false` does without): ");
    virtualenv_use(dir);
    return true;
}

char *python_packages_state(char *const *env, GError **error)
{
    g_autofree char *helper = process_helper_path(HELPER);
    const char *command[] = {"python3", helper, "state", NULL};
    g_auto(Outcome) outcome = {0};
    Process process = {.argv = command, .env = env, .timeout = HELPER_TIMEOUT};
    return process_run(&process, &outcome, error) ? g_strdup(outcome.out->str) : NULL;
}

static void add_lines_not_in(const char *state, const char *other, GStrv *paths)
{
    g_auto(GStrv) lines = g_strsplit(state, "\n", -1);
    FOR_EACH_TEXT (line, lines) {
        if (strchr(line, ' ') && !strstr(other, line))
            strv_add_once(paths, strchr(line, ' ') + 1);
    }
}

GStrv python_packages_changed(const char *before, const char *after)
{
    GStrv paths = NULL;
    add_lines_not_in(after, before, &paths);
    add_lines_not_in(before, after, &paths);
    return paths;
}
