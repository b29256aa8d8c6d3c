#include "runner/workspace/side_caches.h"

#include "runner/workspace/cache.h"
#include "util/list.h"
#include "util/own.h"
#include "util/variable.h"

#define FLASHINFER_BASE "FLASHINFER_WORKSPACE_BASE"

/* Tools that keep compiled code outside the tree, where the two sides would share it. */
static const struct {
    const char *variable, *folder;
} private_caches[] = {
    {"NOISEGATE_CACHE", OWN_CACHE},
    {"TRITON_CACHE_DIR", "triton"},
    {"TORCH_EXTENSIONS_DIR", "torch-extensions"},
    {"TORCHINDUCTOR_CACHE_DIR", "inductor"},
    {FLASHINFER_BASE, "flashinfer"},
    {"CUDA_CACHE_PATH", "cuda"},
    {"CUPY_CACHE_DIR", "cupy"},
    {"NUMBA_CACHE_DIR", "numba"},
    {"VLLM_CACHE_ROOT", "vllm"},
};

static const char *const shared[] = {
    /* Compiler caches */
    "ccache", "sccache", "go-build", "zig",
    /* Packages and toolchains */
    "pip", "uv", "pypoetry", "pipenv", "pdm", "conda", "rattler", "yarn", "pnpm", "node",
    "node-gyp", "deno", "composer", "coursier", "bazelisk", "vcpkg", "CPM", "nix", "mise",
    "ms-playwright",
    /* Models and data */
    "huggingface", "torch", "llama.cpp", "whisper", "clip", "modelscope", "kagglehub", NULL};

/* Links FOLDER/NAME to USERS/NAME. If the user has no such folder, the link leads to one in our
 * cache: a tool cannot make the folder that a link leads to, and we make none among the user's. */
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

static bool make_home(const char *side, Facts *env, GError **error)
{
    g_autofree char *folder = g_build_filename(side, "home-cache", NULL);
    facts_set(env, "XDG_CACHE_HOME", folder);
    FOR_EACH_TEXT (name, shared) {
        if (!share(folder, g_get_user_cache_dir(), name, error))
            return false;
    }
    return true;
}

/* FlashInfer keeps the cubins that it downloads among the code that it compiles. */
static bool share_cubins(const Facts *env, GError **error)
{
    const char *base = variable_get(FLASHINFER_BASE);
    g_autofree char *users = g_build_filename(base ? base : g_get_home_dir(), ".cache", NULL);
    g_autofree char *sides = g_build_filename(facts_get(env, FLASHINFER_BASE), ".cache", NULL);
    return share(sides, users, "flashinfer/cubins", error);
}

/* Below $PYTHONPYCACHEPREFIX, Python stores bytecode under its source's path. The side's own gets
 * links to everything in the user's, except to the bytecode for sources in the side dir. Those have
 * the same paths on both sides, and must stay apart. */
static bool make_bytecode(const char *side, Facts *env, GError **error)
{
    const char *prefix = variable_get("PYTHONPYCACHEPREFIX");
    if (!prefix)
        return true;
    g_autofree char *users = g_canonicalize_filename(prefix, NULL);
    g_autofree char *folder = g_build_filename(side, "bytecode", NULL);
    facts_set(env, "PYTHONPYCACHEPREFIX", folder);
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

bool side_caches_make(const char *side, const char *jits, Facts *env, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(private_caches); i++) {
        g_autofree char *path = g_build_filename(jits, private_caches[i].folder, NULL);
        facts_set(env, private_caches[i].variable, path);
        if (!own_folder(path, error))
            return false;
    }
    return make_home(side, env, error) && share_cubins(env, error) &&
           make_bytecode(side, env, error);
}
