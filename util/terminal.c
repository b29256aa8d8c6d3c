#include "util/terminal.h"

#include "util/file.h"
#include "util/log.h"

#include <unistd.h>

bool json_takes_stdout(const char *json_path)
{
    return g_strcmp0(json_path, "-") == 0;
}

bool stdout_wants_colour(void)
{
    return isatty(STDOUT_FILENO) && !g_getenv("NO_COLOR") && g_strcmp0(g_getenv("TERM"), "dumb");
}

bool stdout_print(const char *text, GError **error)
{
    log_clear();
    return file_write("-", text, strlen(text), error);
}
