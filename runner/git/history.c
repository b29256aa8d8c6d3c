/* One walk answers every question about two commits. It goes back from base and from head, newest
 * commit first, and marks each commit with the tips that reach it.
 *
 * Where a shallow clone ends, libgit2's walks fail or, since 1.7, take the end for a root and give
 * a wrong answer. This one knows which missing commits could change its answer, and fetches
 * those. */
#include "runner/git/internal.h"

#include "runner/process/cancel.h"
#include "util/list.h"

#define FIRST_DEPTH 32U
#define MOST_DEPTH (1U << 30)

#define ONE(commit) ((const char *[]){commit, NULL})

/* A commit's marks. BELOW_SHARED is for the ancestors of one that both tips reach. */
enum { FROM_BASE = 1, FROM_HEAD = 2, FROM_BOTH = 3, BELOW_SHARED = 4 };

typedef struct {
    git_oid id;
    gint64 time; /* of a missing commit: its child's, which it cannot be later than */
    guint marks;
    bool missing;
} Node;

typedef struct {
    Repository *repository;
    GHashTable *nodes; /* id to Node */
    GPtrArray *seen;   /* of Node, children before their first-found parents */
    GQueue queue;      /* newest first */
} Walk;

static void walk_clear(Walk *walk)
{
    g_queue_clear(&walk->queue);
    g_clear_pointer(&walk->nodes, g_hash_table_unref);
    g_clear_pointer(&walk->seen, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Walk, walk_clear)

static guint id_hash(const void *id)
{
    guint hash;
    memcpy(&hash, ((const git_oid *)id)->id, sizeof hash);
    return hash;
}

static int newest_first(const void *queued, const void *added, G_GNUC_UNUSED void *data)
{
    return ((const Node *)queued)->time >= ((const Node *)added)->time ? -1 : 1;
}

static void mark(Walk *walk, const git_oid *id, guint marks, gint64 child_time)
{
    Node *node = g_hash_table_lookup(walk->nodes, id);
    if (!node) {
        g_autoptr(git_commit) commit = NULL;
        node = g_new0(Node, 1);
        node->id = *id;
        node->missing = git_commit_lookup(&commit, walk->repository->own, id) < 0;
        node->time = node->missing ? child_time : git_commit_time(commit);
        g_hash_table_insert(walk->nodes, &node->id, node);
        g_ptr_array_add(walk->seen, node);
    }
    if ((node->marks & marks) != marks && !node->missing)
        g_queue_insert_sorted(&walk->queue, node, newest_first, NULL);
    node->marks |= marks;
}

/* Whether the walk has to go on. It can stop once all queued commits lie below a shared one, and
 * are too old to lead to any that so far only head reaches. */
static bool may_go_deeper(const Walk *walk, gint64 oldest_of_head)
{
    for (const GList *link = walk->queue.head; link; link = link->next) {
        const Node *node = link->data;
        if (!(node->marks & BELOW_SHARED) || node->time >= oldest_of_head)
            return true;
    }
    return false;
}

static void spread_marks(Walk *walk)
{
    for (gint64 oldest_of_head = G_MAXINT64; may_go_deeper(walk, oldest_of_head);) {
        Node *node = g_queue_pop_head(&walk->queue);
        if (node->marks == FROM_HEAD)
            oldest_of_head = MIN(oldest_of_head, node->time);
        guint marks = node->marks == FROM_BOTH ? FROM_BOTH | BELOW_SHARED : node->marks;
        g_autoptr(git_commit) commit = NULL;
        git_commit_lookup(&commit, walk->repository->own, &node->id);
        git_oid parent;
        for (guint i = 0; commit && commit_parent(commit, i, &parent); i++)
            mark(walk, &parent, marks, node->time);
    }
}

/* The missing commits that could change the answer: those that only head reaches, and those newer
 * than one of these, which may have it as an ancestor. One that is exactly as old is fetched where
 * that is allowed, and is otherwise no reason to fail. */
static GStrv needed_commits(const Walk *walk)
{
    gint64 oldest_of_head = G_MAXINT64;
    FOR_EACH (Node, node, walk->seen) {
        if (node->marks == FROM_HEAD)
            oldest_of_head = MIN(oldest_of_head, node->time);
    }
    GStrv needed = NULL;
    FOR_EACH (Node, node, walk->seen) {
        bool may_lead = node->time > oldest_of_head ||
                        (node->time == oldest_of_head && walk->repository->fetch_commits);
        if (node->missing && (node->marks == FROM_HEAD || may_lead))
            strv_add(&needed, hex(&node->id));
    }
    return needed;
}

static bool walk_from(Walk *walk, const char *const *tips, guint marks, GError **error)
{
    FOR_EACH_TEXT (tip, tips) {
        g_autoptr(git_commit) commit = commit_named(walk->repository, tip, FIRST_DEPTH, error);
        if (!commit)
            return false;
        mark(walk, git_commit_id(commit), marks, 0);
    }
    return true;
}

static bool deepen(Repository *repository, GStrv needed, guint depth, GError **error)
{
    git_oid first;
    git_oid_fromstr(&first, needed[0]);
    if (!repository->fetch_commits || depth >= MOST_DEPTH)
        return commit_missing(repository, &first, error);
    return cancel_check(error) && fetch_commits(repository, needed, depth, error);
}

/* Afterwards, base..head is exactly the nodes that are marked FROM_HEAD and nothing else. */
static bool walk_run(Walk *walk, Repository *repository, const char *const *bases, const char *head,
                     GError **error)
{
    for (guint depth = FIRST_DEPTH;; depth *= 2) {
        walk_clear(walk);
        walk->repository = repository;
        walk->nodes = g_hash_table_new(id_hash, (GEqualFunc)git_oid_equal);
        walk->seen = g_ptr_array_new_with_free_func(g_free);
        if (!walk_from(walk, ONE(head), FROM_HEAD, error) ||
            !walk_from(walk, bases, FROM_BASE, error))
            return false;
        spread_marks(walk);
        g_auto(GStrv) needed = needed_commits(walk);
        if (!needed)
            return true;
        if (!deepen(repository, needed, depth, error))
            return false;
    }
}

static bool only_head_has(const Walk *walk, const git_oid *id)
{
    const Node *node = g_hash_table_lookup(walk->nodes, id);
    return node && node->marks == FROM_HEAD;
}

bool repository_is_ancestor(Repository *repository, const char *ancestor, const char *commit,
                            bool *answer, GError **error)
{
    g_auto(Walk) walk = {0};
    if (!walk_run(&walk, repository, ONE(commit), ancestor, error))
        return false;
    const Node *tip = list_at(walk.seen, 0);
    *answer = tip->marks != FROM_HEAD;
    return true;
}

bool repository_shared_commit(Repository *repository, char *const *bases, const char *head,
                              char **shared, GError **error)
{
    g_auto(Walk) walk = {0};
    if (!walk_run(&walk, repository, (const char *const *)bases, head, error))
        return false;
    const Node *newest = NULL;
    FOR_EACH (Node, node, walk.seen) {
        if (node->marks == FROM_BOTH && (!newest || node->time > newest->time))
            newest = node;
    }
    *shared = newest ? g_strdup(hex(&newest->id)) : NULL;
    return true;
}

GStrv repository_messages(Repository *repository, const char *base, const char *head,
                          GError **error)
{
    g_auto(Walk) walk = {0};
    if (!walk_run(&walk, repository, ONE(base), head, error))
        return NULL;
    g_autoptr(GStrvBuilder) messages = g_strv_builder_new();
    FOR_EACH (Node, node, walk.seen) {
        if (node->marks != FROM_HEAD)
            continue;
        g_autoptr(git_commit) commit = commit_load(repository, &node->id, 1, error);
        if (!commit)
            return NULL;
        g_autofree char *message = commit_message(commit);
        g_strv_builder_add(messages, message);
    }
    return g_strv_builder_end(messages);
}

char *repository_fork_point(Repository *repository, const char *trunk, const char *tip,
                            GError **error)
{
    g_auto(Walk) walk = {0};
    if (!walk_run(&walk, repository, ONE(trunk), tip, error))
        return NULL;
    git_oid id = ((Node *)list_at(walk.seen, 0))->id;
    while (only_head_has(&walk, &id)) {
        g_autoptr(git_commit) commit = commit_load(repository, &id, 1, error);
        if (!commit || !commit_parent(commit, 0, &id))
            return NULL;
    }
    return g_strdup(hex(&id));
}
