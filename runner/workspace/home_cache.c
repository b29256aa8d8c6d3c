#include "runner/workspace/home_cache.h"

#include "runner/workspace/cache.h"
#include "util/list.h"
#include "util/own.h"
#include "util/variable.h"

static const char *const shared[] = {
    /* Compiler caches */
    "ccache", "sccache", "go-build", "zig",
    /* Packages and toolchains */
    "pip", "uv", "pypoetry", "pipenv", "pdm", "conda", "rattler", "yarn", "pnpm", "node",
    "node-gyp", "deno", "composer", "coursier", "bazelisk", "vcpkg", "CPM", "nix", "mise",
    "ms-playwright",
    /* Models and data */
    "huggingface", "torch", "llama.cpp", "whisper", "clip", "modelscope", "kagglehub", NULL};

/* Links FOLDER/NAME to USERS/NAME. A tool cannot make the folder that a link leads to, and we make
 * none among the user's, so one that is missing there is among ours. */
static bool share(const char *folder, const char *users, const char *name, GError **error)
{
    g_autofree char *named = g_build_filename(users, name, NULL);
    g_autofree char *theirs = g_canonicalize_filename(named, NULL);
    g_autofree char *link = g_build_filename(folder, name, NULL);
    if (g_file_test(theirs, G_FILE_TEST_IS_DIR))
        return own_symlink(theirs, link, error);
    g_autofree char *root = cache_root(error);
    g_autofree char *ours = root ? g_build_filename(root, "shared", name, NULL) : NULL;
    return ours && own_folder(ours, error) && own_symlink(ours, link, error);
}

bool home_cache_make(const char *folder, GError **error)
{
    FOR_EACH_TEXT (name, shared) {
        if (!share(folder, g_get_user_cache_dir(), name, error))
            return false;
    }
    return true;
}

bool home_cache_share_cubins(const char *folder, GError **error)
{
    const char *base = variable_get("FLASHINFER_WORKSPACE_BASE");
    g_autofree char *users = g_build_filename(base ? base : g_get_home_dir(), ".cache", NULL);
    g_autofree char *sides = g_build_filename(folder, ".cache", NULL);
    return share(sides, users, "flashinfer/cubins", error);
}

bool home_cache_make_bytecode(const char *folder, const char *users, const char *side,
                              GError **error)
{
    for (const char *slash = side; slash; slash = strchr(slash + 1, '/')) {
        g_autofree char *above = g_strndup(side, slash - side);
        g_autofree char *next = g_strndup(slash + 1, strcspn(slash + 1, "/"));
        g_autofree char *theirs = g_build_filename(users, above, NULL);
        g_autoptr(GDir) entries = g_dir_open(theirs, 0, NULL); /* it need not exist yet */
        for (const char *name; entries && (name = g_dir_read_name(entries));) {
            g_autofree char *target = g_build_filename(theirs, name, NULL);
            g_autofree char *link = g_build_filename(folder, above, name, NULL);
            if (!g_str_equal(name, next) && !own_symlink(target, link, error))
                return false;
        }
    }
    return true;
}
