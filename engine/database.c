#include "engine/database.h"

#include "runner/git/repository.h"
#include "runner/machine/describe.h"
#include "runner/process/cancel.h"
#include "store/batch.h"
#include "util/own.h"
#include "util/variable.h"

#define DIGEST_LENGTH 12
#define NAME_LENGTH 40

/* Of the time that a deadline keeps back for ending a run, waiting may take this much. */
#define GRACE_SECONDS 1

char *database_project(void)
{
    const char *named = variable_get("GITHUB_REPOSITORY");
    return named ? g_strdup(named) : repository_identity(".");
}

char *database_machine(void)
{
    Hardware *hardware = record_new(&hardware_type);
    machine_describe(hardware);
    char *machine = hardware_class(hardware);
    record_free(hardware);
    return machine;
}

/* Actions gives a `container:` job a home that is emptied after it. The tool cache lasts. */
static const char *data_folder(void)
{
    const char *folder = g_get_user_data_dir();
    const char *temporary = variable_get("RUNNER_TEMP"),
               *lasting = variable_get("RUNNER_TOOL_CACHE");
    g_autofree char *emptied = g_strconcat(temporary ? temporary : "/github/home", "/", NULL);
    bool lost = g_str_has_prefix(folder, "/github/home/") || g_str_has_prefix(folder, emptied);
    return lost && lasting ? lasting : folder;
}

static const char *chosen_path(const char *option)
{
    return option ? option : variable_get("NOISEGATE_DB");
}

char *database_path(const char *option)
{
    const char *chosen = chosen_path(option);
    if (chosen)
        return g_strdup(chosen);
    /* The name is for people, and the digest tells two projects of one name apart. */
    g_autofree char *identity = database_project();
    if (!identity)
        identity = g_get_current_dir();
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
    g_autofree char *name = g_path_get_basename(identity);
    g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-", '_');
    return g_strdup_printf("%s/noisegate/%.*s-%.*s.db", data_folder(), NAME_LENGTH, name,
                           DIGEST_LENGTH, digest);
}

bool database_check_path(const char *option, GError **error)
{
    const char *chosen = chosen_path(option);
    if (!chosen || !g_regex_match_simple("^([a-z][a-z0-9+.:-]*://|file:|sqlite3?:)", chosen,
                                         G_REGEX_CASELESS | G_REGEX_RAW, 0))
        return true;
    /* The rest of it may hold a password. */
    return fail(error,
                "%s is a URL, starting `%.*s:`, but the database is a SQLite file; give its path",
                option ? "--db" : "NOISEGATE_DB", (int)strcspn(chosen, ":"), chosen);
}

static bool has_time_to_wait(void)
{
    return cancel_seconds_left() > -GRACE_SECONDS && cancel_check_overdue(NULL);
}

Store *database_open(const char *option, StoreAccess access, GError **error)
{
    g_autofree char *path = database_path(option);
    Store *store = store_open(path, access, has_time_to_wait, error);
    /* It holds programs' output. A folder that the user chose, or that is another's, stays. */
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *ours = store && !chosen_path(option) ? own_claim(folder, NULL) : NULL;
    if (ours)
        own_set_folder_mode(ours, S_IRWXU, NULL);
    return store;
}

/* Most writes look nothing up, so the clone is opened on first use. */
typedef struct {
    Repository *repository;
    bool opened;
} Clone;

static bool look_up(const char *commit, Revision *revision, void *data)
{
    Clone *clone = data;
    if (!clone->opened)
        *clone = (Clone){repository_open(".", NULL), true};
    return clone->repository && repository_resolve(clone->repository, commit, revision, NULL);
}

bool database_commit(Store *store, GError **error)
{
    Clone clone = {0};
    store_link_commits(store, look_up, &clone);
    g_clear_pointer(&clone.repository, repository_close);
    return store_commit(store, error);
}

bool database_save(const char *option, const Result *result, GError **error)
{
    bool added;
    g_autoptr(Store) store = database_open(option, STORE_WRITE, error);
    return store && store_begin(store, error) && store_add_run(store, result, &added, error) &&
           database_commit(store, error);
}
