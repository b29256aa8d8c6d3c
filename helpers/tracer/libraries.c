/* A process has room for one CUPTI, so the one that it has already loaded (PyTorch brings its own)
 * comes first. Otherwise the newest that the driver can serve is taken from the usual places. */
#include "helpers/tracer/libraries.h"

#include "helpers/tracer/output.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>

#define OLDEST_MAJOR 12
#define NEWEST_MAJOR 13

Libraries api;

static void *open_in(const char *root, const char *folder, int major, int flags)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%slibcupti.so.%d", root, folder, major);
    return dlopen(path, RTLD_NOW | flags);
}

static void *open_installed(int major)
{
    const char *roots[] = {getenv("CUDA_HOME"), getenv("CUDA_PATH"), getenv("CONDA_PREFIX"),
                           BUILT_CUPTI_FOLDER, "/usr/local/cuda"};
    const char *folders[] = {"/", "/lib64/", "/lib/", "/extras/CUPTI/lib64/"};
    void *library = open_in("", "", major, 0);
    for (size_t root = 0; root < COUNT(roots); root++)
        for (size_t folder = 0; !library && roots[root] && folder < COUNT(folders); folder++)
            library = open_in(roots[root], folders[folder], major, 0);
    return library;
}

static void *open_cupti(int newest)
{
    void *library = NULL;
    for (int major = NEWEST_MAJOR; !library && major >= OLDEST_MAJOR; major--)
        library = open_in("", "", major, RTLD_NOLOAD);
    const char *chosen = getenv(TRACER_CUPTI_VARIABLE);
    if (!library && chosen && *chosen)
        return dlopen(chosen, RTLD_NOW);
    for (int major = newest; !library && major >= OLDEST_MAJOR; major--)
        library = open_installed(major);
    return library;
}

static bool bind(void *library, const char *name, void *pointer)
{
    *(void **)pointer = library ? dlsym(library, name) : NULL;
    if (!*(void **)pointer)
        output_fault("CUDA has no %s: the driver and CUPTI must be of CUDA 12 or newer", name);
    return *(void **)pointer;
}

/* cuda.h renames some functions to their versioned symbols, so names are expanded, then quoted. */
#define QUOTE(name) #name
#define BIND(function) &&bind(library, QUOTE(function), &api.function)

bool libraries_bind(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    int version = 0;
    if (!(true DRIVER_FUNCTIONS(BIND)))
        return false;
    api.cuDriverGetVersion(&version);
    library = open_cupti(version / 1000 < NEWEST_MAJOR ? version / 1000 : NEWEST_MAJOR);
    if (!library)
        output_fault("no CUPTI was found for a CUDA %d driver: install the toolkit's CUPTI, or set "
                     "%s to the path of libcupti.so",
                     version / 1000, TRACER_CUPTI_VARIABLE);
    return library CUPTI_FUNCTIONS(BIND);
}

bool cupti_check(CUptiResult result, const char *doing)
{
    if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
        output_line(TRACE_RIVAL, NO_NUMBERS, NULL);
        output_commit();
    } else if (result != CUPTI_SUCCESS) {
        const char *name = "an unknown error";
        api.cuptiGetResultString(result, &name);
        output_fault("CUPTI could not %s (%s): use a CUPTI that is no newer than the driver and "
                     "knows this GPU, through %s",
                     doing, name, TRACER_CUPTI_VARIABLE);
    }
    return result == CUPTI_SUCCESS;
}

/* For `noisegate doctor`: the path of the CUPTI that a program would get, or NULL. */
EXPORTED const char *noisegate_tracer_cupti(void);
const char *noisegate_tracer_cupti(void)
{
    void *library = open_cupti(NEWEST_MAJOR);
    struct link_map *map = NULL;
    return library && dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : NULL;
}
