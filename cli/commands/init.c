#include "cli/command.h"
#include "config/config.h"
#include "config/starter.h"
#include "runner/git/repository.h"
#include "util/file.h"
#include "util/log.h"

#define WORKFLOW_FILE ".github/workflows/noisegate.yml"

static bool write_unless_there(const char *root, const char *name, const char *text, bool force,
                               GString *report, GError **error)
{
    g_autofree char *path = g_build_filename(root, name, NULL);
    bool keep = !force && g_file_test(path, G_FILE_TEST_EXISTS);
    g_string_append_printf(report, keep ? "Kept %s; --force replaces it\n" : "Wrote %s\n", name);
    return keep || file_write(path, text, strlen(text), error);
}

/* The origin's name, which a work tree's folder need not have. */
static char *project_name(void)
{
    g_autofree char *identity = repository_identity(".");
    g_autofree char *folder = g_get_current_dir();
    return g_path_get_basename(identity ? identity : folder);
}

static GString *describe(const Starter *starter)
{
    GString *text = g_string_new(NULL);
    if (starter->found)
        g_string_printf(text, "Found %s\n", starter->found);
    else
        g_string_assign(text,
                        "Found no harness that `init` can run. It knows Google Benchmark under "
                        "CMake, pytest-benchmark,\nthe benchmarks of Cargo and Go, and scripts "
                        "that call do_bench or bench_gpu_time\n");
    if (starter->spare)
        g_string_append_printf(
            text,
            "Only the shortest, %s, is gated. To gate one of the other %u, remove "
            "its # under `matrix:`\n",
            *starter->values, g_strv_length(starter->spare));
    return text;
}

bool command_init(Call *call, GError **error)
{
    const char *action = NULL;
    bool force = false;
    const GOptionEntry options[] = {
        OPTION_TEXT("action", &action, "OWNER/noisegate@REF",
                    "Have the workflow use the action, which installs noisegate on the runner"),
        OPTION_FLAG("force", &force, "Replace files that are there already"),
        {0},
    };
    if (!command_parse(call, options, error))
        return false;

    g_autoptr(GError) no_clone = NULL;
    g_autoptr(Repository) repository = repository_open(".", &no_clone);
    if (no_clone)
        log_line("writing into this folder: %s", no_clone->message);
    const char *top = repository ? repository_directory(repository) : NULL, *root = top ? top : ".";
    g_autofree char *branch = repository ? repository_default_branch(repository) : NULL;
    g_auto(Starter) starter = {0};
    g_autofree char *name = project_name();
    starter_detect(&starter, root, name);
    g_autofree char *config = starter_config(&starter);
    g_autofree char *workflow = starter_workflow(branch ? branch : "main", action);

    g_autoptr(GString) report = describe(&starter);
    if (!write_unless_there(root, CONFIG_FILE, config, force, report, error) ||
        !write_unless_there(root, WORKFLOW_FILE, workflow, force, report, error))
        return false;
    g_string_append_printf(report, "Next: %s in " CONFIG_FILE ", then run `noisegate check`\n",
                           starter.run ? "check the commands" : "fill in `build:` and `run:`");
    return stdout_print(report->str, error);
}
