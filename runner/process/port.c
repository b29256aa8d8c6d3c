#include "runner/process/port.h"

#include "util/file.h"

#include <netinet/in.h>
#include <unistd.h>

#define FIRST_PORT 20000
#define PORTS 9000

/* Some servers also listen on the ports just after their own. */
#define STRIDE 7

static bool is_free(guint port)
{
    g_auto(Descriptor) probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_ANY)}};
    return bind(probe, (struct sockaddr *)&address, sizeof address) == 0;
}

guint port_take(GError **error)
{
    static guint taken;
    for (guint try = 0; try < PORTS; try++) {
        guint port = FIRST_PORT + ((guint)getpid() * 101 + STRIDE * taken++) % PORTS;
        if (is_free(port))
            return port;
    }
    return fail_errno(error, "no port from %d to %d is free", FIRST_PORT, FIRST_PORT + PORTS - 1);
}
