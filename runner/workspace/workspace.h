/* Where the sides live. Each has a folder of its own, which is renamed to one fixed path for as
 * long as it builds or runs. Paths that end up in binaries, kernel names, RPATHs, virtualenvs and
 * the environment are then the same on both sides, and no side can reach the other's files.
 *
 *     FOLDER/tree        the checkout
 *     FOLDER/cache       what compilers and JITs would otherwise keep in the home folder
 *     FOLDER/home-cache  its $XDG_CACHE_HOME
 */
#pragma once

#include "util/error.h"
#include "util/facts.h"

typedef struct Workspace Workspace;

typedef struct {
    Workspace *workspace;
    char *name;   /* "base", "head", or a variant's */
    char *folder; /* the fixed path; valid while the side dir is entered, like `tree` and `cache` */
    char *tree;   /* where commands run */
    char *cache;  /* holds a folder for each JIT, such as triton/ */
    Facts *env;   /* what noisegate sets here, in order, as by environment_set; stages add to it */
    GHashTable *benchmark_envs; /* a benchmark's `env`, to what stands for it on this side */
    GStrv artifacts;            /* declared files, relative to `tree`, once they are built */
    GStrv modules; /* borrowed: the project's Python modules, which must come from this side dir */
    GStrv foreign; /* what the other side's build left outside, which this one must not use */
    GStrv unread;  /* the changed files that no command here is known to have read */
    gint64 build_began, build_ended, prepared; /* in microseconds since 1970, or 0 */
    char *parked;            /* where the folder is while another side dir is entered */
    struct Authors *authors; /* of files outside the side dirs; NULL unless it is base or head */
    struct PageCache *page_cache; /* while it may share files with the other side */
    struct Keeper *keeper;        /* of base's results, on both sides; may be NULL */
} SideDir;

/* The series of workspaces. A gate opens its repository before it waits for the machine's lock.
 * That uses a series of its own, so that a waiting gate does not occupy a path for sides. */
#define WORKSPACE_SIDES "work"
#define WORKSPACE_GIT "git"

/* Takes an unused workspace of that series, and clears out those left by dead runs. */
Workspace *workspace_open(const char *series, GError **error);

/* Takes the one for sides whose workspace_root is `root`, and waits for it if need be. */
Workspace *workspace_open_at(const char *root, GError **error);
const char *workspace_root(const Workspace *workspace);

/* Removes every side dir, on disk too. */
void workspace_close(Workspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_close)

/* A new side dir that the workspace owns, entered. Its tree is empty, or is the existing folder
 * `tree` if that is not NULL. */
SideDir *workspace_add_side(Workspace *workspace, const char *name, const char *tree,
                            GError **error);

/* The one of that name, or NULL. */
SideDir *workspace_find_side(const Workspace *workspace, const char *name);

/* An emptied folder outside every side dir. The same `name` always gives the same path. */
char *workspace_scratch(Workspace *workspace, const char *name, GError **error);

/* A path outside every side dir that is new each time. Nothing is there yet. */
char *workspace_new_path(Workspace *workspace);

/* Moves the side dir to the fixed path, and whichever was there away. */
bool side_dir_enter(SideDir *dir, GError **error);

/* Frees the room that it takes, early. What stays is tried again, and named, at the run's end. */
void side_dir_discard(SideDir *dir);

/* Where `path`, a path below the fixed one, is for this side dir right now, entered or not. A
 * relative path starts at the tree. */
char *side_dir_locate(const SideDir *dir, const char *path);

/* The whole environment for a command at this side dir. */
GStrv side_dir_environment(const SideDir *dir);
