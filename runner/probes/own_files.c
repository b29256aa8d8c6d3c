/* Whatever a benchmark runs or loads, if a side made it, must be its own side's. A build folder
 * outside the tree breaks that: head's build replaces base's, and both sides time one program.
 *
 * A warm-up shows which files an arm uses. Those outside its side dir are looked at again after
 * every run, since a later warm-up may have replaced them. Its log misses static programs,
 * containers and most data, so the files that the other side's build is known to have left are also
 * watched through the kernel. */
#include "helpers/exec_log/exec_log.h"
#include "runner/measure/probe.h"
#include "runner/probes/installed_copy.h"
#include "runner/probes/used_up.h"
#include "runner/process/environment.h"
#include "runner/workspace/authors.h"
#include "runner/workspace/read_watch.h"
#include "util/file.h"
#include "util/list.h"
#include "util/text.h"

#include <stdlib.h>

typedef struct {
    GHashTable *code[SIDE_COUNT], *inputs[SIDE_COUNT]; /* real paths, outside the side dir */
    struct timespec started;                           /* of the latest warm-up */
    ReadWatch *watch;                                  /* since that warm-up started */
    gint64 opened;
    TreeState *trees[SIDE_COUNT]; /* from before each side's first warm-up, without `before` */
} State;

/* Package managers keep downloads in these places. Base runs first and so writes them, but they are
 * not its work, and head may use them. */
static char *const fetched[] = {
    "*/.*/*.py", "*/.*/*.*js", "*/.*/*.jar", "*/.*/*.sh",    "*/.*/*.rb", "*.h", "*.hh",
    "*.hpp",     "*.cuh",      "*modules/*", "*-packages/*", "*/hub/*",   NULL};

/* Variants are not built, and may well share a program. */
static bool wanted(const BenchmarkRow *row)
{
    return row->arms[0].dir->authors;
}

/* Fails if base's command runs a container image whose tag head's build has replaced. */
static bool check_images(const Arm *base, const Benchmark *benchmark, GError **error)
{
    g_autofree char *commands = g_strjoin("\n", base->command, benchmark->service.start, NULL);
    FOR_EACH_TEXT (name, base->absent ? NULL : base->dir->foreign) {
        g_autofree char *tag = g_regex_escape_string(name, -1);
        g_autofree char *use = g_strdup_printf(
            "(?s)" CONTAINER_COMMAND ".*(?:[\\s\"]|(?<=docker)-)%s(?![\\w./-])(?!.*\\s--build\\b)",
            tag);
        if (*name != '/' && g_regex_match_simple(use, commands, G_REGEX_RAW, 0))
            return fail_with(error, ERROR_INVALID,
                             "base would run the image `%s`, which head's build replaced\n"
                             "Build it with `--iidfile image`, and run `$(cat image)`.",
                             name);
    }
    return true;
}

static bool open_row(void *data, const BenchmarkRow *row, GError **error)
{
    State *state = data;
    FOR_EACH_SIDE (side) {
        state->code[side] = table_by_text(NULL);
        state->inputs[side] = table_by_text(NULL);
    }
    state->opened = g_get_real_time();
    /* Both sides ran in the last row's pairs, so what was written then has no one author. */
    authors_credit(row->arms[0].dir->authors, NULL, false);
    return check_images(&row->arms[SIDE_BASE], row->benchmark, error);
}

static bool start(void *data, Execution *execution, GError **error G_GNUC_UNUSED)
{
    State *state = data;
    if (!execution->warm_up)
        return true;
    if (!state->trees[execution->arm] && !execution->row->benchmark->before)
        state->trees[execution->arm] = tree_state_new(execution->dir);
    clock_gettime(CLOCK_REALTIME_COARSE, &state->started);
    g_clear_pointer(&state->watch, read_watch_free);
    state->watch = read_watch_new(execution->dir->tree, execution->dir->foreign);
    if (!read_watch_is_complete(state->watch))
        row_report(execution->row, execution->arm, SEVERITY_WARNING,
                   "not every file that the other side's build left could be watched, so a use of "
                   "one may go unseen; fs.inotify.max_user_watches may be too low");
    return true;
}

/* What we leave in an execution's scratch folder is no side's work. */
static void note_if_outside(GHashTable *paths, const Execution *execution, const char *real)
{
    if (real && !path_below(execution->dir->folder, real) && !path_below(execution->scratch, real))
        g_hash_table_add(paths, g_strdup(real));
}

static void note_uses(State *state, const Execution *execution)
{
    const SideDir *dir = execution->dir;
    GHashTable *code = state->code[execution->arm], *inputs = state->inputs[execution->arm];
    FOR_EACH (const Use, use, execution->uses) {
        if (use->kind == USE_PROGRAM || use->kind == USE_LIBRARY || use->kind == USE_INPUT)
            note_if_outside(use->kind == USE_INPUT ? inputs : code, execution, use->real);
    }
    g_auto(GStrv) read = read_watch_take(state->watch);
    FOR_EACH_TEXT (path, read)
        note_if_outside(execution->arm == SIDE_BASE ? inputs : code, execution, path);
    g_auto(GStrv) named = environment_named_paths(execution->env, execution->command);
    FOR_EACH_TEXT (path, named) {
        if (g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
            note_if_outside(inputs, execution, path);
    }
    FOR_EACH_TEXT (artifact, dir->artifacts) {
        g_autofree char *path = side_dir_locate(dir, artifact);
        g_autofree char *real = realpath(path, NULL);
        note_if_outside(code, execution, real);
    }
}

/* Data that base made and head left alone is shared, such as a model that is fetched once. So is
 * data that each side's `prepare` makes anew. Whatever head's build rewrote may be code. */
static bool may_be_shared(const char *input, const Author *author, Side user)
{
    if (user == SIDE_BASE)
        return !author->building && !exec_log_is_code(input);
    return !exec_log_is_code(input) || text_matches(fetched, input);
}

static bool check_authors(GHashTable *paths, const Execution *execution, bool inputs,
                          GError **error)
{
    const SideDir *dir = execution->dir;
    FOR_EACH_ENTRY (path, unused, paths) {
        const Author *author = authors_find(dir->authors, path);
        if (author && author->dir != dir &&
            !(inputs && may_be_shared(path, author, execution->arm)))
            return fail_with(error, ERROR_INVALID,
                             "it used %s, which %s%s wrote\n"
                             "The sides share whatever lies outside their trees. Build into the "
                             "tree or $NOISEGATE_CACHE, as with `env: {CARGO_TARGET_DIR: target}` "
                             "or `--prefix=$PWD/prefix`, and install tools before the gate starts.",
                             (char *)path, author->dir->name, author->building ? "'s build" : "");
    }
    return true;
}

static bool check(const State *state, const Execution *execution, GError **error)
{
    return check_authors(state->code[execution->arm], execution, false, error) &&
           check_authors(state->inputs[execution->arm], execution, true, error);
}

/* It may be a program's cache, with another's results, or only a download or a tool's settings.
 * What is reached through the side dir lies in a cache that is known to be safe. */
static void warn_of_shared_data(const Execution *execution)
{
    const SideDir *dir = execution->dir;
    FOR_EACH (const Use, use, execution->arm == SIDE_HEAD ? execution->uses : NULL) {
        bool outside = (use->kind == USE_INPUT || use->kind == USE_DATA) &&
                       !path_below(dir->folder, use->path) && !text_matches(fetched, use->real);
        const Author *author = outside ? authors_find(dir->authors, use->real) : NULL;
        if (author && author->dir != dir && (author->testing || !author->building)) {
            row_report(execution->row, execution->arm, SEVERITY_WARNING,
                       "head read %s, which %s wrote; if that is the program's cache, move it to "
                       "$NOISEGATE_CACHE, or head is timed on results that are not its own",
                       use->real, author->dir->name);
            return;
        }
    }
}

static bool read_uses(void *data, Execution *execution, GError **error)
{
    State *state = data;
    if (!execution->warm_up)
        return check(state, execution, error);
    authors_credit(execution->dir->authors, execution->dir, false);
    note_uses(state, execution);
    warn_of_shared_data(execution);
    /* Each run of a script with cases is checked to have them all. */
    if (state->trees[execution->arm] && !execution->has_cases)
        used_up_check(execution, state->trees[execution->arm], execution->uses, state->opened);
    return check(state, execution, error) &&
           installed_copy_check(execution->dir, execution->uses, state->started, error);
}

static void close_row(void *data, const BenchmarkRow *row G_GNUC_UNUSED)
{
    State *state = data;
    FOR_EACH_SIDE (side) {
        g_hash_table_unref(state->code[side]);
        g_hash_table_unref(state->inputs[side]);
        g_clear_pointer(&state->trees[side], g_hash_table_unref);
    }
    g_clear_pointer(&state->watch, read_watch_free);
}

const Probe probe_own_files = {
    .wanted = wanted,
    .span = SPAN_SERVER,
    .state_size = sizeof(State),
    .open = open_row,
    .start = start,
    .read = read_uses,
    .close = close_row,
};
