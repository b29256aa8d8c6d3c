#include "runner/machine/describe.h"

#include "runner/process/environment.h"
#include "runner/process/process.h"
#include "util/file.h"
#include "util/list.h"
#include "util/text.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#define COMPILER_TIMEOUT 20
#define CGROUP_ROOT "/sys/fs/cgroup"

static char *const thread_variables[] = {
    "*_NUM_THREADS",     "OMP_PROC_BIND", "OMP_PLACES", "GOMAXPROCS",
    "GOMP_CPU_AFFINITY", "KMP_AFFINITY",  NULL};

/* The first group of `pattern` in a file of /proc or /sys, or NULL. */
static char *lookup(const char *path, const char *pattern)
{
    g_autoptr(GString) text = file_read(path, 16 * MEBIBYTE, NULL);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    bool found = text && g_regex_match(regex, text->str, 0, &match);
    return found ? g_strstrip(g_match_info_fetch(match, 1)) : NULL;
}

static char *cpu_model(void)
{
    char *model = lookup("/proc/cpuinfo", "^model name\\s*: (.+)");
    if (model)
        return model;
    g_autofree char *maker = lookup("/proc/cpuinfo", "^CPU implementer\\s*: (.+)");
    g_autofree char *part = lookup("/proc/cpuinfo", "^CPU part\\s*: (.+)");
    return maker && part ? g_strdup_printf("Arm implementer %s, part %s", maker, part) : NULL;
}

/* The number that is the first group of `pattern` in a file, or NaN. */
static double number_in(const char *folder, const char *name, const char *pattern)
{
    g_autofree char *path = g_build_filename(folder, name, NULL), *text = lookup(path, pattern);
    return text ? g_ascii_strtod(text, NULL) : NAN;
}

/* The least that `limit` gives for our control group and those above it. NaN is no limit. */
static double tightest(double (*limit)(const char *folder))
{
    g_autofree char *group = lookup("/proc/self/cgroup", "^0::(/.*)");
    double least = limit(CGROUP_ROOT);
    for (char *slash; group && (slash = strrchr(group, '/')); *slash = '\0') {
        g_autofree char *folder = g_strconcat(CGROUP_ROOT, group, NULL);
        least = fmin(least, limit(folder));
    }
    return least;
}

static double cpu_quota(const char *folder)
{
    return ceil(number_in(folder, "cpu.max", "^(\\d+) ") / number_in(folder, "cpu.max", " (\\d+)"));
}

static double memory_left(const char *folder)
{
    return number_in(folder, "memory.max", "^(\\d+)") -
           number_in(folder, "memory.stat", "^anon (\\d+)");
}

double memory_available(void)
{
    double unused = 1024 * number_in("/proc", "meminfo", "^MemAvailable: *(\\d+)");
    return fmin(fmin(unused, tightest(memory_left)), INFINITY); /* where neither is known */
}

static gint64 usable_cpus(gint64 cores)
{
    cpu_set_t allowed;
    gint64 count =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : cores;
    return (gint64)fmin((double)count, tightest(cpu_quota));
}

static char *hypervisor(void)
{
#if defined(__x86_64__)
    unsigned leaf, vendor[4] = {0};
    __cpuid(1, leaf, vendor[0], vendor[1], vendor[2]);
    if (!(vendor[1] & 1U << 31))
        return NULL;
    __cpuid(0x40000000, leaf, vendor[0], vendor[1], vendor[2]);
    return g_strdup(g_str_has_prefix((char *)vendor, "KVM") ? "KVM" : (char *)vendor);
#else
    return lookup("/sys/class/dmi/id/product_name", "(KVM|QEMU|VMware|Virtual Machine)");
#endif
}

static char *virtualisation(void)
{
    g_autofree char *machine = hypervisor();
    bool container = g_getenv("KUBERNETES_SERVICE_HOST") || access("/.dockerenv", F_OK) == 0 ||
                     access("/run/.containerenv", F_OK) == 0;
    if (!container)
        return g_strdup(machine ? machine : "none");
    return machine ? g_strconcat("container on ", machine, NULL) : g_strdup("container");
}

static char *compiler(char *const *env)
{
    g_auto(Outcome) outcome = {0};
    const char *command = g_environ_getenv((char **)env, "CC") ? "$CC --version" : "cc --version";
    Process process = {.command = command, .env = env, .timeout = COMPILER_TIMEOUT};
    if (!process_run(&process, &outcome, NULL))
        return NULL;
    return text_decode(outcome.out->str, strcspn(outcome.out->str, "\n"));
}

void machine_describe_tools(Hardware *hardware, char *const *env)
{
    g_free(hardware->compiler);
    hardware->compiler = compiler(env);
    FOR_EACH_TEXT (variable, env) {
        g_auto(GStrv) parts = g_strsplit(variable, "=", 2);
        if (parts[0] && parts[1] && text_matches(thread_variables, parts[0]))
            facts_set(hardware->threads, parts[0], parts[1]);
    }
}

void machine_describe(Hardware *hardware)
{
    struct utsname system;
    uname(&system);
    hardware->cpu = cpu_model();
    hardware->architecture = g_strdup(system.machine);
    hardware->cores = sysconf(_SC_NPROCESSORS_ONLN);
    hardware->usable_cpus = usable_cpus(hardware->cores);
    hardware->memory = (gint64)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    hardware->governor = lookup("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", "(.+)");
    hardware->kernel = g_strdup(system.release);
    hardware->virtualisation = virtualisation();
    getloadavg(&hardware->load, 1);

    g_auto(GStrv) env = environment_inherited();
    machine_describe_tools(hardware, env);
}
