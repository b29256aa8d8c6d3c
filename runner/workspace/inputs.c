#include "runner/workspace/inputs.h"

#include "runner/process/environment.h"
#include "runner/workspace/copies.h"
#include "util/file.h"
#include "util/list.h"
#include "util/own.h"

#include <stdint.h>
#include <stdlib.h>

#define MOST_FILES 1000000
#define MOST_FINGERPRINTS 1000

/* The files that share a fingerprint. */
typedef struct {
    char *name;
    GTree *files; /* path in a tree, to its Copy */
} Group;

struct Inputs {
    char *root;
    Copies *copies;
    GPtrArray *groups;
    guint count; /* of files */
    bool optional;
};

static int by_path(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    return strcmp(a, b);
}

static void group_free(void *data)
{
    Group *group = data;
    g_free(group->name);
    g_tree_unref(group->files);
    g_free(group);
}

static Group *add_group(Inputs *inputs, const char *name)
{
    Group *group = g_new(Group, 1);
    *group = (Group){g_strdup(name), g_tree_new_full(by_path, NULL, g_free, NULL)};
    g_ptr_array_add(inputs->groups, group);
    return group;
}

/* Adds the file `source`, or all below that folder, to appear at `place` in a tree. */
static bool add_files(Inputs *inputs, Group *group, const char *source, const char *place,
                      GError **error)
{
    g_autoptr(FTS) walk = fts_open((char *[]){(char *)source, NULL}, FTS_LOGICAL, NULL);
    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        g_autofree char *path = g_strconcat(place, entry->fts_path + strlen(source), NULL);
        if (entry->fts_info == FTS_SLNONE && entry->fts_level == FTS_ROOTLEVEL)
            return fail(error, "%s is a symbolic link to nothing", path);
        if (entry->fts_errno && entry->fts_info != FTS_SLNONE)
            return fail(error, "cannot read %s: %s", path, g_strerror(entry->fts_errno));
        bool is_git = g_str_equal(entry->fts_name, ".git");
        if (is_git)
            fts_set(walk, entry, FTS_SKIP);
        if (is_git || entry->fts_info != FTS_F)
            continue;
        if (++inputs->count > MOST_FILES)
            return fail(error, "%s goes past the limit of %d files", place, MOST_FILES);
        Copy *copy = copies_add(inputs->copies, entry->fts_path, error);
        if (!copy)
            return false;
        g_tree_replace(group->files, g_steal_pointer(&path), copy);
    }
    return walk || fail_errno(error, "cannot read %s", source);
}

static bool add_glob(Inputs *inputs, const char *glob, guint most_groups, GError **error)
{
    g_auto(GStrv) matches = file_glob(inputs->root, glob);
    if (strv_empty(matches))
        return inputs->optional || fail(error, "`%s` matches nothing in %s", glob, inputs->root);
    Group *all = g_strv_length(matches) > most_groups ? add_group(inputs, glob) : NULL;
    FOR_EACH_TEXT (match, matches) {
        g_autofree char *source = g_canonicalize_filename(match, inputs->root);
        const char *place = path_below(inputs->root, source);
        if (!place || !*place)
            return fail(error, "%s is not inside the work tree; a symbolic link to it may be",
                        match);
        if (!add_files(inputs, all ? all : add_group(inputs, match), source, place, error))
            return false;
    }
    return true;
}

static char *expand_source(const Fact *place)
{
    g_auto(GStrv) env = environment_inherited();
    bool at_home = g_str_has_prefix(place->value, "~/");
    g_autofree char *source = g_strconcat(at_home ? "$HOME" : "", place->value + at_home, NULL);
    return environment_expand_text(env, source);
}

static bool add_place(Inputs *inputs, const Fact *place, GError **error)
{
    g_autofree char *named = expand_source(place);
    g_autofree char *source = g_canonicalize_filename(named, inputs->root);
    g_autofree char *rooted = g_canonicalize_filename(place->name, "/");
    if (!*named || !g_file_test(source, G_FILE_TEST_EXISTS))
        return inputs->optional || fail(error, "%s is to come from %s, which does not exist",
                                        place->name, place->value);
    if (!rooted[1] || g_str_equal(source, "/"))
        return fail(error, "`%s: %s` needs a folder or a file on each side of the colon",
                    place->name, place->value);
    return add_files(inputs, add_group(inputs, rooted + 1), source, rooted + 1, error);
}

/* For one file, what `xxh128sum` prints. A folder's covers the names too. */
static void add_fingerprint(const Group *group, Facts *fingerprints)
{
    Digest sum = {0};
    guint64 size = 0;
    FOR_EACH_NODE (node, group->files) {
        const char *path = g_tree_node_key(node);
        const Copy *copy = g_tree_node_value(node);
        Digest digest = copy_digest(copy);
        size += copy_size(copy);
        digest_add(&sum,
                   g_str_has_suffix(group->name, path) ? digest : digest_text(path, digest.low));
    }
    g_autofree char *hex = digest_hex(sum);
    facts_printf(fingerprints, group->name, "xxh128:%s (%ju bytes)", hex, (uintmax_t)size);
}

Inputs *inputs_open(Workspace *workspace, const char *root, const Facts *places, bool optional,
                    Facts *fingerprints, GError **error)
{
    g_autoptr(Inputs) inputs = g_new(Inputs, 1);
    *inputs = (Inputs){g_strdup(root), copies_new(), g_ptr_array_new_with_free_func(group_free),
                       .optional = optional};
    FOR_EACH (const Fact, place, places) {
        if (*place->value ? !add_place(inputs, place, error)
                          : !add_glob(inputs, place->name, MOST_FINGERPRINTS / places->len, error))
            return NULL;
    }
    if (!copies_make(inputs->copies, workspace, error))
        return NULL;
    FOR_EACH (const Group, group, inputs->groups)
        add_fingerprint(group, fingerprints);
    return g_steal_pointer(&inputs);
}

void inputs_close(Inputs *inputs)
{
    g_ptr_array_unref(inputs->groups);
    copies_close(inputs->copies);
    g_free(inputs->root);
    g_free(inputs);
}

/* Whether `path` is, in the tree, the user's own symbolic link to data outside of it. */
static bool leads_to_originals(const Inputs *inputs, const char *tree, const char *path)
{
    g_autofree char *ours = g_build_filename(tree, path, NULL);
    g_autofree char *target = g_file_read_link(ours, NULL);
    if (!target)
        return false;
    g_autofree char *theirs = g_build_filename(inputs->root, path, NULL);
    g_autofree char *their_target = g_file_read_link(theirs, NULL), *real = realpath(ours, NULL);
    return g_strcmp0(target, their_target) == 0 && !(real && path_below(tree, real));
}

/* If the input or one of its folders is such a link, removes the link so that copies can take its
 * place. */
static bool remove_links(const Inputs *inputs, const char *tree, const char *path, GError **error)
{
    for (const char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        g_autofree char *start = g_strndup(path, end - path);
        g_autofree char *link = g_build_filename(tree, start, NULL);
        if (leads_to_originals(inputs, tree, start) && own_reaches(link))
            return own_remove(link, error);
    }
    return true;
}

static bool link_file(const char *tree, const char *path, Copy *copy, GError **error)
{
    g_autofree char *named = g_build_filename(tree, path, NULL);
    g_autofree char *link = path_resolve_folders(named);
    struct stat status;
    /* If this side's folder is a link to other data, it keeps that data. */
    return lstat(link, &status) == 0 || !path_below(tree, link) || copy_link(copy, link, error);
}

bool inputs_link(const Inputs *inputs, const char *tree, char *const *tracked, GError **error)
{
    g_autoptr(GHashTable) skipped = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH_TEXT (path, tracked) {
        g_autofree char *original = g_build_filename(inputs->root, path, NULL);
        if (!g_file_test(original, G_FILE_TEST_IS_SYMLINK))
            g_hash_table_add(skipped, (char *)path);
    }
    FOR_EACH (const Group, group, inputs->groups) {
        FOR_EACH_NODE (node, group->files) {
            const char *path = g_tree_node_key(node);
            if (!g_hash_table_contains(skipped, path) &&
                !(remove_links(inputs, tree, path, error) &&
                  link_file(tree, path, g_tree_node_value(node), error)))
                return false;
        }
    }
    file_await_tick(); /* or a write might leave a copy's ctime as it is */
    return true;
}

bool inputs_is_linked(const Inputs *inputs, const SideDir *dir, const char *path)
{
    FOR_EACH (const Group, group, inputs->groups) {
        const Copy *copy = g_tree_lookup(group->files, path);
        g_autofree char *link = copy ? side_dir_locate(dir, path) : NULL;
        if (copy && copy_is_at(copy, link))
            return true;
    }
    return false;
}

GStrv inputs_damaged(const Inputs *inputs, GError **error)
{
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    FOR_EACH (const Group, group, inputs->groups) {
        FOR_EACH_NODE (node, group->files) {
            bool damaged;
            if (!copy_check(g_tree_node_value(node), &damaged, error))
                return NULL;
            if (damaged)
                g_strv_builder_add(paths, g_tree_node_key(node));
        }
    }
    return g_strv_builder_end(paths);
}
