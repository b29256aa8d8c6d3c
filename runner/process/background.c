#include "runner/process/background.h"

#include "runner/process/cancel.h"
#include "runner/process/launch.h"
#include "util/own.h"

#include <fcntl.h>
#include <poll.h>

/* After SIGTERM. Whoever cancels a run will not wait long. */
#define GRACE_SECONDS 10.0
#define CANCELLED_GRACE_SECONDS 0.5

struct Background {
    Launch launch;
};

Background *process_start(const Process *process, const char *log_path, GError **error)
{
    g_auto(Descriptor) log = own_create(log_path, 0666, error);
    if (log < 0)
        return NULL;
    fcntl(log, F_SETFL, O_APPEND);
    g_autofree Background *background = g_new0(Background, 1);
    if (!launch_start(&background->launch, process, LAUNCH_SERVICE, log, log, error))
        return NULL;
    return g_steal_pointer(&background);
}

bool process_running(Background *background)
{
    return !launch_wait(&background->launch, 0);
}

double process_stop(Background *background, double grace)
{
    struct pollfd waits[] = {{background->launch.report, POLLIN}, {cancel_descriptor(), POLLIN}};
    poll(waits, G_N_ELEMENTS(waits), (int)MIN(grace * 1000, G_MAXINT));
    LaunchReport report = {0};
    launch_finish(&background->launch, cancel_check(NULL) ? GRACE_SECONDS : CANCELLED_GRACE_SECONDS,
                  &report);
    g_free(background);
    return (double)report.memory;
}
