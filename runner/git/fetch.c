/* URLs and credentials reach git as settings in its environment, never as arguments or files. */
#include "runner/git/internal.h"

#include "runner/process/cancel.h"
#include "runner/process/process.h"
#include "util/list.h"
#include "util/quote.h"

#define FETCH_TIMEOUT (2 * 60 * 60)
#define IDS_PER_FETCH 10000

/* git sets these for its hooks. If a hook started noisegate, they would make our fetches act on the
 * user's repository. */
static const char *const repository_variables[] = {
    "GIT_WORK_TREE", "GIT_COMMON_DIR",   "GIT_INDEX_FILE",      "GIT_OBJECT_DIRECTORY",
    "GIT_NAMESPACE", "GIT_SHALLOW_FILE", "GIT_QUARANTINE_PATH", NULL};

static void add_setting(GStrv *env, const char *name, const char *value)
{
    /* Servers refuse two such headers, so an empty value first clears any earlier one. */
    if (g_ascii_strncasecmp(value, "authorization:", strlen("authorization:")) == 0)
        add_setting(env, name, "");
    const char *count = g_environ_getenv(*env, "GIT_CONFIG_COUNT");
    guint index = count ? strtoul(count, NULL, 10) : 0;
    g_autofree char *key = g_strdup_printf("GIT_CONFIG_KEY_%u", index);
    g_autofree char *text = g_strdup_printf("GIT_CONFIG_VALUE_%u", index);
    g_autofree char *next = g_strdup_printf("%u", index + 1);
    *env = g_environ_setenv(*env, key, name, TRUE);
    *env = g_environ_setenv(*env, text, value, TRUE);
    *env = g_environ_setenv(*env, "GIT_CONFIG_COUNT", next, TRUE);
}

/* What the user's clone knows about reaching its remotes, such as actions/checkout's token. */
static void add_settings_of(GStrv *env, git_repository *user, const char *pattern)
{
    g_autoptr(Facts) settings = local_settings(user, pattern);
    FOR_EACH (const Fact, setting, settings)
        add_setting(env, setting->name, setting->value);
}

/* git would send the header on to wherever a redirect points, so it is to follow none. */
static void add_credentials(GStrv *env, const Repository *root)
{
    g_autofree char *header = g_strdup_printf("http.%s.extraheader", root->header_url);
    g_autofree char *redirects = g_strdup_printf("http.%s.followredirects", root->header_url);
    add_setting(env, header, root->header);
    add_setting(env, redirects, "false");
}

static GStrv fetch_environment(const Repository *repository, bool credentials)
{
    GStrv env = g_get_environ();
    FOR_EACH_TEXT (name, repository_variables)
        env = g_environ_unsetenv(env, name);
    env = g_environ_setenv(env, "GIT_DIR", git_repository_path(repository->own), TRUE);
    /* It runs in the background, where asking at the terminal would stop it for good. */
    env = g_environ_setenv(env, "GIT_TERMINAL_PROMPT", "0", TRUE);
    env = g_environ_setenv(env, "SSH_ASKPASS_REQUIRE", "force", TRUE);
    env = g_environ_setenv(env, "SSH_ASKPASS", "false", FALSE);
    add_setting(&env, "gc.auto", "0");
    add_setting(&env, "maintenance.auto", "false");
    add_setting(&env, "http.lowSpeedLimit", "1");
    add_setting(&env, "http.lowSpeedTime", "300");
    add_setting(&env, "remote.origin.url", repository->url);
    /* A server that is told that we have a commit assumes that we have its files too. */
    if (repository->partial)
        add_setting(&env, "fetch.negotiationAlgorithm", "noop");
    if (credentials)
        add_credentials(&env, repository->root);
    add_settings_of(&env, repository->root->user,
                    "^(http|credential|url|protocol|ssh)\\.|^core\\.(sshcommand|askpass)$");
    add_settings_of(&env, repository->user, "^lfs\\.(url|.*\\.access)$|^remote\\.origin\\.lfsurl$");
    return env;
}

static bool run_git(Repository *repository, const char *const *arguments, bool credentials,
                    GError **error)
{
    g_auto(GStrv) env = fetch_environment(repository, credentials);
    g_auto(Outcome) outcome = {0};
    Process process = {.argv = arguments,
                       .directory = git_repository_path(repository->own),
                       .env = env,
                       .timeout = FETCH_TIMEOUT,
                       .merge_streams = true,
                       .heartbeat = "fetching"};
    g_autoptr(GError) failure = NULL;
    if (process_run(&process, &outcome, &failure))
        return true;
    if (error_is(failure, ERROR_CANCELLED) || !outcome.out->len)
        return fail_with(error, failure->code, "%s", failure->message);

    g_autofree char *url = url_without_credentials(repository->url);
    g_autofree char *said = quote_tail(outcome.out->str, outcome.out->len, 6);
    return fail(error, "cannot fetch from %s\n%s", url, said);
}

bool fetch_run(Repository *repository, const char *const *arguments, GError **error)
{
    const Repository *root = repository->root;
    if (!repository->url)
        return fail(error, "there is no origin to fetch from");
    bool credentials = root->header && root->header_url;
    g_autoptr(GError) failure = NULL;
    if (run_git(repository, arguments, credentials, &failure))
        return true;
    /* The repository may have moved, and only a fetch without our credentials follows it. */
    if (credentials && run_git(repository, arguments, false, NULL))
        return true;
    return cancel_check(error) && fail(error, "%s", failure->message);
}

/* A `depth` of 0 sets no limit. */
static bool fetch_names(Repository *repository, char *const *names, guint count, guint depth,
                        GError **error)
{
    g_autofree char *limit = depth ? g_strdup_printf("--depth=%u", depth) : NULL;
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, "git", "fetch", "--quiet", "--no-tags",
                            "--no-recurse-submodules", limit, NULL);
    g_strv_builder_add(command, "origin");
    for (guint i = 0; i < count; i++)
        g_strv_builder_add(command, names[i]);
    g_auto(GStrv) arguments = g_strv_builder_end(command);
    return fetch_run(repository, (const char *const *)arguments, error);
}

bool fetch_objects(Repository *repository, const GPtrArray *ids, GError **error)
{
    for (guint done = 0; done < ids->len; done += IDS_PER_FETCH) {
        if (!fetch_names(repository, (char **)ids->pdata + done,
                         MIN(ids->len - done, IDS_PER_FETCH), 0, error))
            return false;
    }
    return true;
}

static bool fetch_refspecs(Repository *repository, GStrv refspecs, guint depth, GError **error)
{
    /* A whole clone stays whole: `git describe` needs the history back to a tag. */
    bool whole =
        repository->user && !repository->partial && !git_repository_is_shallow(repository->own);
    return fetch_names(repository, refspecs, g_strv_length(refspecs), whole ? 0 : depth, error);
}

bool fetch_commits(Repository *repository, char *const *ids, guint depth, GError **error)
{
    g_auto(GStrv) refspecs = NULL;
    FOR_EACH_TEXT (id, ids) {
        g_autofree char *refspec = g_strdup_printf("%s:refs/fetched/%s", id, id);
        strv_add(&refspecs, refspec);
    }
    return fetch_refspecs(repository, refspecs, depth, error);
}

bool fetch_ref(Repository *repository, const char *name, git_oid *id, GError **error)
{
    g_autofree char *refspec = g_strdup_printf("+%s:refs/fetched/named", name);
    return fetch_refspecs(repository, (char *[]){refspec, NULL}, 1, error) &&
           succeeds(git_reference_name_to_id(id, repository->own, "refs/fetched/named"), error);
}
