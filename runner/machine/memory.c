#include "runner/machine/memory.h"

#include <glib.h>
#include <math.h>

/* The number after `label` in a file, or infinity if there is none, as for a limit of "max". */
static double number_in(const char *folder, const char *name, const char *label)
{
    g_autofree char *path = g_build_filename(folder, name, NULL), *text = NULL;
    const char *at = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, label) : NULL;
    char *end = NULL;
    double number = at ? g_ascii_strtod(at + strlen(label), &end) : 0;
    return at && end > at + strlen(label) ? number : INFINITY;
}

static double group_room(const char *group)
{
    g_autofree char *folder = g_build_filename("/sys/fs/cgroup", group, NULL);
    g_autofree char *parent = g_path_get_dirname(group);
    double room = number_in(folder, "memory.max", "") - number_in(folder, "memory.stat", "anon ");
    return fmin(room, g_str_equal(parent, group) ? INFINITY : group_room(parent));
}

double memory_available(void)
{
    g_autofree char *groups = NULL;
    const char *unified = g_file_get_contents("/proc/self/cgroup", &groups, NULL, NULL)
                              ? strstr(groups, "0::/")
                              : NULL;
    g_autofree char *group =
        unified ? g_strndup(unified + 3, strcspn(unified + 3, "\n")) : g_strdup("/");
    return fmin(1024 * number_in("/proc", "meminfo", "MemAvailable:"), group_room(group));
}
