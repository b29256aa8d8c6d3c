#include "runner/workspace/home_cache.h"

#include "runner/workspace/cache.h"
#include "util/list.h"
#include "util/own.h"

static const char *const shared[] = {
    /* Compiler caches */
    "ccache", "sccache", "go-build", "zig",
    /* Packages and toolchains */
    "pip", "uv", "pypoetry", "pipenv", "pdm", "conda", "rattler", "yarn", "pnpm", "node",
    "node-gyp", "deno", "composer", "coursier", "bazelisk", "vcpkg", "CPM", "nix", "mise",
    "ms-playwright",
    /* Models and data */
    "huggingface", "torch", "llama.cpp", "whisper", "clip", "modelscope", "kagglehub", NULL};

bool home_cache_make(const char *folder, GError **error)
{
    g_autofree char *root = cache_root(error);
    g_autofree char *users = g_canonicalize_filename(g_get_user_cache_dir(), NULL);
    FOR_EACH_TEXT (name, root ? shared : NULL) {
        g_autofree char *theirs = g_build_filename(users, name, NULL);
        g_autofree char *link = g_build_filename(folder, name, NULL);
        /* A tool cannot make the folder that a link leads to, and we make none among the user's. */
        g_autofree char *ours = g_build_filename(root, "shared", name, NULL);
        bool exists = g_file_test(theirs, G_FILE_TEST_IS_DIR);
        if ((!exists && !own_folder(ours, error)) ||
            !own_symlink(exists ? theirs : ours, link, error))
            return false;
    }
    return root;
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
