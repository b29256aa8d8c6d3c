#include "runner/site.h"

#include "runner/environment.h"
#include "util/log.h"

void site_configure(Site *site, const Facts *variables)
{
    g_auto(GStrv) env = site_environment(site);
    g_autoptr(Facts) expanded = environment_expand(env, variables);
    facts_merge(site->env, expanded);
}

bool site_run(Site *site, const char *activity, const char *command, double timeout,
              Outcome *outcome, GError **error)
{
    g_auto(GStrv) env = site_environment(site);
    return site_run_with(site, env, activity, command, timeout, outcome, error);
}

bool site_run_with(Site *site, char *const *env, const char *activity, const char *command,
                   double timeout, Outcome *outcome, GError **error)
{
    log_line("%s", activity);
    Process process = {.command = command,
                       .directory = site->tree,
                       .env = env,
                       .timeout = timeout,
                       .merge_streams = true,
                       .heartbeat = activity};
    return (site_enter(site, error) && process_run(&process, outcome, error)) ||
           fail_within(error, "%s: ", activity);
}

bool site_prepare(Site *site, const Config *config, const Facts *variables, GError **error)
{
    if (!config->prepare)
        return true;
    g_autofree char *activity = g_strconcat("preparing ", site->name, NULL);
    g_auto(GStrv) env = site_environment(site);
    g_autoptr(Facts) expanded = environment_expand(env, variables);
    environment_set(&env, expanded);
    return site_run_with(site, env, activity, config->prepare, config->prepare_timeout, NULL,
                         error);
}
