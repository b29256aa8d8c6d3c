#include "runner/process/environment.h"

#include "runner/process/shell.h"
#include "util/list.h"
#include "util/secrets.h"
#include "util/text.h"

#include <stdlib.h>
#include <unistd.h>

/* A value is cut off at this length, at which Linux refuses to start the program anyway. */
#define VALUE_LIMIT (32 * (size_t)getpagesize())

#define WORD_BREAKS " \t\n;&|<>()'\"`=,:"
#define REFERENCE "\\$(?|(\\$)|([A-Za-z_]\\w*)|\\{([A-Za-z_]\\w*)\\})"

static char *const withheld[] = {
    /* Credentials, and the files through which a step steers the rest of its job. */
    "GITHUB_TOKEN", "GH_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "NOISEGATE_TOKEN",
    "ACTIONS_*", "GITHUB_ENV", "GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STATE",
    "GITHUB_STEP_SUMMARY", "GITHUB_ARTIFACTS*",
    /* What would lead both sides to the user's repository, or to one build folder. */
    "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX", "CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "PYTHONPYCACHEPREFIX", "OLDPWD",
    NULL};

/* By these, a shell, a loader or an interpreter finds code. */
static char *const loaders[] = {
    "PATH",        "LD_*",      "PYTHONPATH",   "PYTHONHOME",   "PYENV_VERSION",
    "CLASSPATH",   "NODE_PATH", "PERL5LIB",     "RUBYLIB",      "GEM_PATH",
    "LUA_*PATH",   "R_LIBS*",   "JULIA_*_PATH", "*PLUGIN_PATH", "RUSTUP_TOOLCHAIN",
    "GOTOOLCHAIN", NULL};

GStrv environment_inherited(void)
{
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    g_auto(GStrv) ours = g_get_environ();
    FOR_EACH_TEXT (variable, ours) {
        g_autofree char *name = g_strndup(variable, strcspn(variable, "="));
        g_autofree char *masked = text_mask(variable);
        if (!text_matches(withheld, name) && g_str_equal(masked, variable))
            g_strv_builder_add(kept, variable);
    }
    return g_strv_builder_end(kept);
}

void environment_set(GStrv *env, const Facts *variables)
{
    FOR_EACH (const Fact, variable, variables)
        *env = variable->value ? g_environ_setenv(*env, variable->name, variable->value, TRUE)
                               : g_environ_unsetenv(*env, variable->name);
}

static bool is_installation(const char *path)
{
    g_autofree char *bin = g_build_filename(path, "bin", NULL);
    g_autofree char *lib = g_build_filename(path, "lib", NULL);
    return g_file_test(bin, G_FILE_TEST_IS_DIR) || g_file_test(lib, G_FILE_TEST_IS_DIR);
}

bool environment_chooses_code(const char *name, const char *value)
{
    return text_matches(loaders, name) ||
           (value && *value == '/' && (is_installation(value) || shell_is_program(value)));
}

static gboolean append_value(const GMatchInfo *match, GString *expanded, void *env)
{
    g_autofree char *name = g_match_info_fetch(match, 1);
    const char *value = g_str_equal(name, "$") ? "$" : g_environ_getenv(env, name);
    g_string_append(expanded, value ? value : "");
    g_string_truncate(expanded, VALUE_LIMIT);
    return FALSE;
}

char *environment_expand_text(char *const *env, const char *text)
{
    g_autoptr(GRegex) reference = g_regex_new(REFERENCE, G_REGEX_RAW, 0, NULL);
    return g_regex_replace_eval(reference, text, -1, 0, 0, append_value, (void *)env, NULL);
}

GStrv environment_named_paths(char *const *env, const char *text)
{
    g_auto(GStrv) parts = g_strsplit(text, "~/", -1);
    g_autofree char *spelled = g_strjoinv("$HOME/", parts);
    g_autofree char *expanded = environment_expand_text(env, spelled);
    g_auto(GStrv) words = g_strsplit_set(expanded, WORD_BREAKS, -1);
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    FOR_EACH_TEXT (word, words) {
        g_autofree char *real = *word == '/' ? realpath(word, NULL) : NULL;
        if (real)
            g_strv_builder_add(paths, real);
    }
    return g_strv_builder_end(paths);
}

Facts *environment_expand(char *const *env, const Facts *variables)
{
    g_auto(GStrv) so_far = g_strdupv((GStrv)env);
    Facts *expanded = facts_new();
    FOR_EACH (const Fact, variable, variables) {
        g_autofree char *value = environment_expand_text(so_far, variable->value);
        facts_set(expanded, variable->name, value);
        so_far = g_environ_setenv(so_far, variable->name, value, TRUE);
    }
    return expanded;
}

void environment_note_secrets(const Facts *variables)
{
    FOR_EACH (const Fact, variable, variables) {
        if (!strchr(variable->value, '$'))
            secrets_note(variable->name, variable->value);
    }
    secrets_note_passed_on(variables);
}
