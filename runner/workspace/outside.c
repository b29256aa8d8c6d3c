#include "runner/workspace/outside.h"

#include "runner/artifacts/digest.h"
#include "runner/process/environment.h"
#include "util/file.h"
#include "util/list.h"
#include "util/text.h"

#include <fcntl.h>
#include <unistd.h>

#define MOST_NOTED 10000
#define MOST_WALKED 20000 /* below one path, which may be /usr */
#define TICK_MICROSECONDS 10000
#define INSPECT_TIMEOUT 60

#define SAME_COMMAND "(?:\\\\\n|[^\n;&|])*?"
#define LAYERS " image inspect --format '{{.RootFS.Layers}}' "

/* `build` matches a command that builds images. Its second group is the word by which a benchmark
 * would run them. `inspect` is the command that lists their layers, which are equal for equal
 * builds even when the images' ids differ. */
static const struct {
    const char *build, *inspect;
} image_builders[] = {
    {"\\b(docker|podman|nerdctl)\\b" SAME_COMMAND "\\bbuild\\b" SAME_COMMAND
     "\\s(?:-t|--tag)[ =]+\"?([\\w$][\\w${}./:-]*+)(?!\\()",
     "\\1" LAYERS "\\2"},
    {"\\b(docker|podman|nerdctl)[ -](compose)\\b(" SAME_COMMAND ")\\sbuild\\b",
     "\\1" LAYERS "$(\\1 \\2\\3 config --images | sort) || true"},
};

typedef struct {
    Facts *left;
    GHashTable *seen;
    const char *workspace;
    gint64 since; /* in nanoseconds */
} Search;

/* The file is read and not mapped, since its owner may shorten it meanwhile. */
static char *hash_file(const char *path)
{
    g_auto(Descriptor) file = open(path, O_RDONLY | O_CLOEXEC);
    Digest sum = {0};
    char block[1 << 16];
    guint64 number = 0;
    for (ssize_t count; (count = read(file, block, sizeof block)) > 0;)
        digest_add(&sum, digest_bytes((Extent){block, count}, NULL, number++));
    return digest_hex(sum);
}

static void note_file(Search *search, const char *path, const struct stat *status)
{
    if (status->st_size && file_nanoseconds(status->st_ctim) > search->since &&
        search->left->len < MOST_NOTED && !path_below(search->workspace, path) &&
        g_utf8_validate(path, -1, NULL) && g_hash_table_add(search->seen, g_strdup(path))) {
        g_autofree char *hash = hash_file(path);
        facts_append(search->left, path, hash);
    }
}

/* What cannot be read, or vanishes meanwhile, is passed over. */
static void note_below(Search *search, const char *real)
{
    if (path_below(search->workspace, real) || path_below("/proc", real) ||
        path_below("/sys", real) || g_str_equal(real, "/"))
        return;
    g_autoptr(FTS) walk =
        fts_open((char *[]){(char *)real, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    guint walked = 0;
    for (FTSENT *entry; walk && walked < MOST_WALKED && (entry = fts_read(walk));) {
        walked += entry->fts_info != FTS_D && entry->fts_info != FTS_DP;
        if (entry->fts_info == FTS_F)
            note_file(search, entry->fts_path, entry->fts_statp);
    }
}

/* Searches the paths that the command and its variables name, since what a static program or a
 * container writes is missing from the log of uses. */
static void note_named(Search *search, const SideDir *dir, const Process *build)
{
    g_autofree char *variables = facts_join(dir->env, " ");
    g_autofree char *text = g_strdup_printf("%s %s $PATH", build->command, variables);
    g_auto(GStrv) paths = environment_named_paths(build->env, text);
    FOR_EACH_TEXT (path, paths)
        note_below(search, path);
}

static void note_images(Facts *left, const Process *build, size_t builder)
{
    g_autoptr(GRegex) regex = g_regex_new(image_builders[builder].build, G_REGEX_RAW, 0, NULL);
    FOR_EACH_MATCH (match, regex, build->command) {
        g_autofree char *tag = g_match_info_fetch(match, 2);
        g_autofree char *command =
            g_match_info_expand_references(match, image_builders[builder].inspect, NULL);
        Process inspect = *build;
        inspect.command = command;
        g_auto(Outcome) outcome = {0};
        if (process_run(&inspect, &outcome, NULL)) {
            g_autofree char *hash = digest_hex(digest_text(outcome.out->str, 0));
            facts_set(left, tag, hash);
        }
    }
}

void outside_note(Facts *left, const SideDir *dir, const char *command, const GPtrArray *uses,
                  gint64 began)
{
    g_auto(GStrv) env = side_dir_environment(dir);
    Process build = {command, .directory = dir->tree, .env = env, .timeout = INSPECT_TIMEOUT};
    g_ptr_array_set_size(left, 0);
    g_autoptr(GHashTable) seen = table_by_text(NULL);
    Search search = {left, seen, workspace_root(dir->workspace),
                     (began - TICK_MICROSECONDS) * 1000};
    for (size_t i = 0; i < G_N_ELEMENTS(image_builders); i++)
        note_images(left, &build, i);
    FOR_EACH (const Use, use, uses) {
        if (use->kind == USE_OUTPUT)
            note_below(&search, use->real);
    }
    note_named(&search, dir, &build);
}

GStrv outside_foreign(const Facts *base, const Facts *head, Side user)
{
    g_autoptr(GHashTable) later = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const Fact, fact, head)
        g_hash_table_insert(later, fact->name, fact->value);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    FOR_EACH (const Fact, fact, base) {
        const char *hash = g_hash_table_lookup(later, fact->name);
        if (user == SIDE_BASE ? hash && !g_str_equal(hash, fact->value)
                              : !hash && *fact->name == '/' && access(fact->name, X_OK) == 0)
            g_strv_builder_add(names, fact->name);
    }
    return g_strv_builder_end(names);
}
