#include "runner/explain/source_lines.h"

#include "runner/git/diff.h"
#include "runner/gpu/trace.h"
#include "util/file.h"
#include "util/list.h"

#define LONGEST_SOURCE (16 * MEBIBYTE)
#define PACKAGES "-packages/"

/* An untouched line is named only if it bears this many times as much as any touched one. */
#define PREFERENCE 16

typedef struct {
    const char *name;    /* interned and relative to the tree; NULL if it is not the project's */
    GHashTable *changed; /* the numbers of its changed lines; may be NULL */
    GHashTable *coded;   /* the numbers of its lines that bear a cost */
} SourceFile;

typedef struct {
    SideDir *const *dirs;
    char *const *changed;
    GHashTable *sources; /* by the paths in frames */
} Project;

static void source_free(void *data)
{
    SourceFile *source = data;
    g_clear_pointer(&source->changed, g_hash_table_unref);
    g_hash_table_unref(source->coded);
    g_free(source);
}

static GString *read_on(const SideDir *dir, const char *name)
{
    g_autofree char *path = side_dir_locate(dir, name);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? file_read(path, LONGEST_SOURCE, NULL) : NULL;
}

/* An installed Python file stands for the changed file that it is a copy of. */
static const char *name_in_tree(const Project *project, const char *path)
{
    const SideDir *head = project->dirs[SIDE_HEAD];
    g_autofree char *whole = g_canonicalize_filename(path, head->tree);
    const char *installed = g_strrstr(whole, PACKAGES), *name = path_below(head->tree, whole);
    FOR_EACH_TEXT (changed, installed ? project->changed : NULL) {
        g_autofree char *rooted = g_strconcat("/", changed, NULL);
        if (g_str_has_suffix(rooted, strchr(installed, '/')))
            return g_intern_string(changed);
    }
    g_autofree char *located = name && !installed ? side_dir_locate(head, name) : NULL;
    return located && g_file_test(located, G_FILE_TEST_IS_REGULAR) ? g_intern_string(name) : NULL;
}

static SourceFile *source_at(const Project *project, const char *path)
{
    SourceFile *source = g_hash_table_lookup(project->sources, path);
    if (source)
        return source;
    source = g_new(SourceFile, 1);
    *source = (SourceFile){name_in_tree(project, path), .coded = g_hash_table_new(NULL, NULL)};
    g_hash_table_insert(project->sources, g_strdup(path), source);
    if (source->name && strv_has(project->changed, source->name)) {
        g_autoptr(GString) old = read_on(project->dirs[SIDE_BASE], source->name),
                           new = read_on(project->dirs[SIDE_HEAD], source->name);
        source->changed = diff_changed_lines(old ? old->str : "", new ? new->str : "");
    }
    return source;
}

/* A line without code, such as a pragma, acts on the next. */
static bool is_touched(const SourceFile *source, guint number)
{
    void *own = GUINT_TO_POINTER(number), *above = GUINT_TO_POINTER(number - 1);
    return source->changed && (g_hash_table_contains(source->changed, own) ||
                               (g_hash_table_contains(source->changed, above) &&
                                !g_hash_table_contains(source->coded, above)));
}

/* Also notes that each of the frames has code. */
static SourceLine line_of(const Project *project, const char *frames)
{
    SourceLine line = {0};
    g_auto(GStrv) each = g_strsplit(frames, "\n", -1);
    for (char **frame = each; *frame; frame++) {
        char *colon = strrchr(*frame, ':');
        guint number = colon ? (guint)g_ascii_strtoull(colon + 1, NULL, 10) : 0;
        if (!number)
            continue;
        *colon = '\0';
        const SourceFile *source = source_at(project, *frame);
        g_hash_table_add(source->coded, GUINT_TO_POINTER(number));
        if (source->name && (!line.file || (!line.touched && is_touched(source, number))))
            line = (SourceLine){source->name, number, is_touched(source, number)};
    }
    return line;
}

SourceLine source_line_choose(SideDir *const dirs[SIDE_COUNT], char *const *changed,
                              const GArray *costs)
{
    g_autoptr(GHashTable) sources = table_by_text(source_free);
    g_autoptr(GHashTable) sums = table_by_text(g_free);
    Project project = {dirs, changed, sources};
    FOR_EACH_VALUE (const Cost, cost, costs)
        line_of(&project, cost->frames);
    SourceLine best = {0};
    double most = 0;
    FOR_EACH_VALUE (const Cost, cost, costs) {
        SourceLine line = line_of(&project, cost->frames);
        if (!line.file)
            continue;
        g_autofree char *key = g_strdup_printf("%s:%u", line.file, line.number);
        double *sum = g_hash_table_lookup(sums, key);
        if (!sum)
            g_hash_table_insert(sums, g_steal_pointer(&key), sum = g_new0(double, 1));
        *sum += cost->weight * (line.touched ? PREFERENCE : 1);
        best = *sum > most ? line : best;
        most = MAX(most, *sum);
    }
    return best;
}
