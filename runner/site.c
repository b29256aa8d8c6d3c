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
    log_line("%s", activity);
    g_auto(GStrv) env = site_environment(site);
    Process process = {.command = command,
                       .directory = site->tree,
                       .env = env,
                       .timeout = timeout,
                       .merge_streams = true,
                       .heartbeat = activity};
    return (site_enter(site, error) && process_run(&process, outcome, error)) ||
           fail_within(error, "%s: ", activity);
}
