/* `run --from`: takes the commits and the built sides from a pack, once it is known to fit. */
#include "engine/pack.h"

#include "engine/actions.h"
#include "engine/stages/checkout.h"
#include "engine/stages/side_copy.h"
#include "runner/artifacts/architecture.h"
#include "runner/machine/describe.h"
#include "runner/workspace/authors.h"
#include "util/log.h"

#define SHORTEST_ID 7

static bool read_label(Pipeline *pipeline, GError **error)
{
    const char *path = pipeline->request->from;
    if (!(pipeline->archive = side_archive_open(path, error)))
        return false;
    g_autoptr(cJSON) label = json_parse(side_archive_label(pipeline->archive), error);
    Pack *pack = pipeline->pack = record_new(&pack_type);
    const Revision *sides = pack->comparison.sides;
    bool read = label && record_read(&pack_type, pack, label, error);
    if (read && sides[SIDE_BASE].commit && sides[SIDE_HEAD].commit && pack->sides[SIDE_HEAD].config)
        return true;
    if (read)
        fail(error, "no commits or config");
    return fail_within(error, "%s is no pack that this version of noisegate can read: ", path);
}

static bool check_commit(Pipeline *pipeline, Side side, const char *name, GError **error)
{
    const char *packed = pipeline->pack->comparison.sides[side].commit;
    if (!name || (strlen(name) >= SHORTEST_ID && g_str_has_prefix(packed, name)))
        return true;
    g_autoptr(Revision) named = record_new(&revision_type);
    if (pipeline->repository)
        repository_resolve(pipeline->repository, name, named, NULL); /* a clone need not have it */
    return g_strcmp0(named->commit, packed) == 0 ||
           fail(error,
                "%s is of other commits: its %s is %.12s, and not %s; build it again, or give "
                "`--%s %.12s`",
                pipeline->request->from, side_names[side], packed, name, side_names[side], packed);
}

/* Base is checked only if the user named it: finding it again would take the history. */
static bool check_fit(Pipeline *pipeline, GError **error)
{
    const Request *request = pipeline->request;
    const char *head = request->head || !pipeline->repository ? request->head : "HEAD";
    return check_commit(pipeline, SIDE_HEAD, head, error) &&
           check_commit(pipeline, SIDE_BASE, request->rule ? NULL : request->base, error);
}

static void take_if_missing(char **field, char **packed)
{
    if (!*field)
        *field = g_steal_pointer(packed);
}

bool stage_open_pack(Pipeline *pipeline, GError **error)
{
    g_autoptr(GError) no_clone = NULL;
    pipeline->repository = repository_open(".", &no_clone);
    if (!read_label(pipeline, error) || !check_fit(pipeline, error))
        return false;
    if (no_clone && !pipeline->request->head)
        log_line("not checking that the pack is of HEAD: %s", no_clone->message);
    actions_allow_fetch(pipeline->request->actions, pipeline->repository);
    Pack *pack = pipeline->pack;
    Comparison *comparison = pipeline->comparison;
    g_autoptr(Comparison) here = record_copy(comparison);
    record_assign(&comparison_type, comparison, &pack->comparison);
    record_assign(&hardware_type, &comparison->hardware, &here->hardware);
    g_ptr_array_set_size(comparison->inputs, 0);
    comparison->skipped = false; /* until stage_skip_ignored finds so again */

    Origin *origin = &pipeline->result->origin;
    take_if_missing(&origin->project, &pack->origin.project);
    take_if_missing(&origin->project_url, &pack->origin.project_url);
    take_if_missing(&origin->branch, &pack->origin.branch);
    take_if_missing(&origin->default_branch, &pack->origin.default_branch);
    pipeline->changed = g_steal_pointer(&pack->changed);
    pipeline->python.modules = g_steal_pointer(&pack->modules);
    return true;
}

/* The machine that built a pack says nothing, since it may have cross-compiled. One program for
 * this machine is enough: it may be a simulator that runs the others. */
static bool check_programs(const Pipeline *pipeline, const SideDir *dir, GError **error)
{
    const char *here = architecture_of("/proc/self/exe"), *stranger = NULL, *there = NULL;
    FOR_EACH_TEXT (name, here ? dir->artifacts : NULL) {
        g_autofree char *path = g_build_filename(dir->tree, name, NULL);
        const char *architecture = architecture_of(path);
        if (architecture == here)
            return true;
        if (architecture && !stranger) {
            stranger = name;
            there = architecture;
        }
    }
    return !stranger ||
           fail(error, "%s holds no artifact for this machine, which is %s: %s's %s is for %s",
                pipeline->request->from, here, dir->name, stranger, there);
}

static bool unpack_side(Pipeline *pipeline, Side side, GError **error)
{
    log_line("unpacking %s", side_names[side]);
    SideDir *dir = pipeline->dirs[side] = open_side(pipeline, side_names[side], side, error);
    if (!dir || !side_copy_restore(pipeline, dir, pipeline->archive, error))
        return false;
    const PackedSide *packed = &pipeline->pack->sides[side];
    dir->artifacts = g_strdupv(packed->artifacts);
    dir->foreign = g_strdupv(packed->foreign);
    dir->build_began = packed->build_began;
    dir->build_ended = packed->build_ended;
    note_variables(pipeline, side);
    return check_programs(pipeline, dir, error);
}

/* The machines may share a disk, so what the builds left outside their trees may be here too. Head
 * was built last, and perhaps again to prove that its build is fresh. */
static void recall_authors(Pipeline *pipeline)
{
    Authors *authors = pipeline->authors;
    FOR_EACH_SIDE (side) {
        SideDir *dir = pipeline->dirs[side];
        dir->authors = authors;
        if (dir->build_began)
            authors_recall(authors, dir, dir->build_began,
                           side == SIDE_BASE ? dir->build_ended : pipeline->pack->packed);
    }
    authors_add_products(authors, pipeline->dirs[SIDE_BASE]->foreign);
}

bool stage_unpack(Pipeline *pipeline, GError **error)
{
    if (pipeline->short_of_room) { /* an earlier attempt has read it */
        side_archive_reader_free(pipeline->archive);
        pipeline->archive = side_archive_open(pipeline->request->from, error);
    }
    if (!pipeline->archive || !unpack_side(pipeline, SIDE_BASE, error) ||
        !unpack_side(pipeline, SIDE_HEAD, error))
        return false;
    recall_authors(pipeline);
    Hardware *hardware = &pipeline->comparison->hardware;
    g_auto(GStrv) env = side_dir_environment(pipeline->dirs[SIDE_HEAD]);
    machine_describe_tools(hardware, env);
    g_free(hardware->compiler);
    hardware->compiler = g_strdup(pipeline->pack->comparison.hardware.compiler);
    return true;
}
