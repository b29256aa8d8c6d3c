#include "runner/machine/gpu_space.h"

#include "runner/gpu/nvml.h"

#include <math.h>

GArray *gpu_space_now(void)
{
    GArray *space = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(Nvml) nvml = nvml_open(NULL);
    for (NvmlDevice *device; nvml && (device = nvml_device_at(nvml, space->len));)
        g_array_append_vals(space, &(double){nvml_free_memory(nvml, device)}, 1);
    return space;
}

double gpu_space_taken(const GArray *before)
{
    g_autoptr(GArray) now = gpu_space_now();
    double taken = 0;
    for (guint i = 0; i < MIN(before->len, now->len); i++)
        taken = fmax(taken, 1 - g_array_index(now, double, i) / g_array_index(before, double, i));
    return taken;
}
