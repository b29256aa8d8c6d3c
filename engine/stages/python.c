#include "engine/stages/python.h"

#include "runner/process/environment.h"
#include "runner/python/layout.h"
#include "runner/python/virtualenv.h"
#include "util/file.h"
#include "util/list.h"

bool find_python(Pipeline *pipeline, GError **error)
{
    g_autoptr(GStrvBuilder) both = g_strv_builder_new();
    g_strv_builder_addv(both, (const char **)pipeline->paths[SIDE_HEAD]);
    g_strv_builder_addv(both, (const char **)pipeline->changed);
    g_auto(GStrv) paths = g_strv_builder_end(both);
    pipeline->python = python_layout(paths, pipeline->changed);

    FOR_EACH_TEXT (file, ((const char *[]){"pyproject.toml", "setup.cfg", "setup.py", NULL})) {
        g_autoptr(GString) text = NULL;
        if (!repository_read(pipeline->repository, SIDE_HEAD, file, 64 * MEBIBYTE, &text, error))
            return false;
        if (text)
            python_layout_add_name(&pipeline->python, text->str);
    }
    return true;
}

bool set_up_python(const Pipeline *pipeline, SideDir *dir, GError **error)
{
    GStrv roots = pipeline->python.roots;
    g_auto(GStrv) env = side_dir_environment(dir);
    Virtualenv wish = pipeline->config->virtualenv;
    bool wanted =
        wish == VIRTUALENV_ALWAYS || (wish == VIRTUALENV_AUTO && roots && python_is_installed(env));
    return !wanted || virtualenv_create(dir, roots, error);
}

static GStrv runner_environment(const Pipeline *pipeline)
{
    GStrv env = environment_inherited();
    g_autoptr(Facts) configured = environment_expand(env, pipeline->config->env);
    environment_set(&env, configured);
    return env;
}

bool shared_packages_state(const Pipeline *pipeline, char **state, GError **error)
{
    g_auto(GStrv) env = runner_environment(pipeline);
    bool python = pipeline->python.roots || pipeline->config->virtualenv == VIRTUALENV_ALWAYS;
    return !python || !python_is_installed(env) || (*state = python_packages_state(env, error));
}

bool shared_packages_unchanged(const Pipeline *pipeline, const char *state, GError **error)
{
    if (!state)
        return true;
    g_auto(GStrv) env = runner_environment(pipeline);
    g_autofree char *now = python_packages_state(env, error);
    if (!now)
        return false;
    g_auto(GStrv) changed = python_packages_changed(state, now);
    g_autofree char *names = strv_summary(changed, 3);
    return !changed ||
           fail_with(error, ERROR_INVALID,
                     "the build changed site-packages that both sides share: %s\nInstall with "
                     "plain `pip` or `python3 -m pip`, into the side's own virtualenv.",
                     names);
}
