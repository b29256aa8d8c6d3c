#include "runner/process/background.h"

#include "runner/process/cancel.h"
#include "runner/process/launch.h"
#include "util/file.h"
#include "util/own.h"

#include <fcntl.h>

/* After SIGTERM. Whoever cancels a run will not wait long. */
#define GRACE_SECONDS 10.0
#define CANCELLED_GRACE_SECONDS 0.5

struct Background {
    Launch launch;
    gint64 dismissed;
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

bool process_running(Background *background, double seconds)
{
    return !launch_wait(&background->launch, seconds);
}

pid_t process_launcher(const Background *background)
{
    return background->launch.pid;
}

void process_dismiss(Background *background, double grace)
{
    struct pollfd waits[] = {{background->launch.report, POLLIN}, {cancel_descriptor(), POLLIN}};
    descriptors_wait(waits, G_N_ELEMENTS(waits), grace);
    launch_dismiss(&background->launch);
    background->dismissed = g_get_monotonic_time();
}

double process_stop(Background *background)
{
    double grace = cancel_check(NULL) ? GRACE_SECONDS : CANCELLED_GRACE_SECONDS;
    double had = (double)(g_get_monotonic_time() - background->dismissed) / G_USEC_PER_SEC;
    LaunchReport report = {0};
    launch_finish(&background->launch, grace - had, &report);
    g_free(background);
    return (double)report.memory;
}
