#include "cli/run_options.h"
#include "engine/actions.h"
#include "runner/process/cancel.h"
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
    return outputs_declare(path, &pack_kind, error) || fail_within(error, "--out: ");
}

static int build(GStrv *arguments, GError **error)
{
    g_auto(RunOptions) options = {0};
    g_autofree char *out = NULL, *base = NULL, *head = NULL;
    g_auto(GStrv) accept = NULL;
    gboolean dirty = FALSE, no_comment = FALSE;
    const GOptionEntry entries[] = {
        OPTION_TEXT("out", &out, "PATH", "Write the pack to this file"),
        OPTION_TEXT("base", &base, "REV", "Build this as base, not the merge base"),
        OPTION_TEXT("head", &head, "REV", "Build this as head, not HEAD"),
        OPTION_FLAG("dirty", &dirty, "Include uncommitted work"),
        OPTION_TEXTS("accept", &accept, "SPEC", "Accept a change, as for `run`"),
        OPTION_FLAG("no-comment", &no_comment, "Under GitHub Actions, post no comment on failure"),
        OPTION_FRESH(options),
        OPTION_CONFIG(&options.config),
        OPTION_DB(&options.delivery.db),
        OPTION_JSON(&options.delivery.json),
        {0},
    };
    Request request = {0};
    if (!command_parse(&command_build, entries, arguments, error) || !check_out_path(out, error) ||
        !run_options_apply(&options, &request, error))
        return EXIT_ERROR;
    request.out = out;
    request.base = base;
    request.head = head;
    request.dirty = dirty;
    request.accept = accept;

    cancel_install();
    g_autoptr(Actions) actions = actions_open();
    g_autoptr(Result) result = run_options_gate(&options, &mode_pack, actions, &request);
    if (result->verdict < RUN_INVALID) {
        log_line("packed both sides; measure them with `noisegate run --from %s`", out);
        return 0;
    }
    int status = deliver(result, &options.delivery); /* no `run` follows to report this */
    actions_publish(actions, result, &options.delivery, !no_comment);
    return status;
}

const Command command_build = {
    .name = "build",
    .summary = "Build and check both sides, and pack them for `run --from` on another machine",
    .example = "noisegate build --out sides.pack",
    .run = build,
};
