#include "cli/run_options.h"
#include "engine/actions.h"
#include "runner/workspace/side_archive.h"
#include "util/log.h"
#include "util/outputs.h"

static const OutputKind pack_kind = {"pack", SIDE_ARCHIVE_MAGIC};

static bool check_out_path(const char *path, GError **error)
{
    if (!path)
        return fail(error, "give --out, the file to pack both sides into");
    if (g_file_test(path, G_FILE_TEST_IS_DIR) || g_str_has_suffix(path, "/") ||
        g_str_equal(path, "-"))
        return fail(error, "--out: %s is no name for a file; give one such as sides.pack", path);
    /* A folder that cannot be written is found now, and not after an hour of building. */
    g_auto(Draft) trial = {0};
    return (outputs_declare(path, &pack_kind, error) &&
            (g_file_test(path, G_FILE_TEST_EXISTS) || draft_open(&trial, path, error))) ||
           fail_within(error, "--out: ");
}

bool command_build(Call *call, GError **error)
{
    RunOptions options = {0};
    const Request *request = &options.request;
    const GOptionEntry entries[] = {
        OPTION_TEXT("out", &options.request.out, "PATH", "Write the pack to this file"),
        CHANGE_OPTIONS(options),
        OPTION_CONFIG(&options.request.config_path),
        OPTION_TEXT("db", &options.delivery.db, "FILE", "Store a failure in this database"),
        OPTION_TEXT("json", &options.delivery.json, "FILE", "Write a failure's result to FILE"),
        {0},
    };
    if (!run_options_parse(call, entries, &options, error) || !check_out_path(request->out, error))
        return false;

    g_autoptr(Actions) actions = actions_open();
    g_autoptr(Result) result = run_options_gate(&options, &mode_pack, actions);
    if (result->verdict < RUN_INVALID) {
        log_line("packed both sides; measure them with `noisegate run --from %s`", request->out);
        return true;
    }
    call->status = deliver(result, &options.delivery); /* no `run` follows to report this */
    actions_publish(actions, result, &options.delivery);
    return true;
}
