#include "engine/pack.h"

#include "engine/stages/side_copy.h"
#include "gate/model/redact.h"
#include "util/log.h"

static const Field side_fields[] = {
    FIELD(PackedSide, config, FIELD_TEXT),         FIELD(PackedSide, artifacts, FIELD_TEXTS),
    FIELD(PackedSide, foreign, FIELD_TEXTS),       FIELD(PackedSide, build_began, FIELD_INTEGER),
    FIELD(PackedSide, build_ended, FIELD_INTEGER), {0},
};
static const RecordType side_type = {sizeof(PackedSide), side_fields};

static const Field fields[] = {
    FIELD(Pack, origin, FIELD_RECORD, true, .record = &origin_type),
    FIELD(Pack, comparison, FIELD_RECORD, true, .record = &comparison_type),
    {"base", offsetof(Pack, sides[SIDE_BASE]), FIELD_RECORD, true, .record = &side_type},
    {"head", offsetof(Pack, sides[SIDE_HEAD]), FIELD_RECORD, true, .record = &side_type},
    FIELD(Pack, base_unconfigured, FIELD_FLAG),
    FIELD(Pack, changed, FIELD_TEXTS),
    FIELD(Pack, messages, FIELD_TEXTS),
    FIELD(Pack, accepted, FIELD_TEXTS),
    FIELD(Pack, modules, FIELD_TEXTS),
    FIELD(Pack, workspace, FIELD_TEXT),
    FIELD(Pack, packed, FIELD_INTEGER),
    {0},
};
const RecordType pack_type = {sizeof(Pack), fields};

static char *make_label(const Pipeline *pipeline)
{
    const Config *base = pipeline->recipes[SIDE_BASE];
    result_redact(pipeline->result);
    Pack pack = {pipeline->result->origin,
                 *pipeline->comparison,
                 {{base == pipeline->config ? NULL : base->text}, {pipeline->config->text}},
                 pipeline->base_unconfigured,
                 pipeline->changed,
                 pipeline->messages,
                 pipeline->request->accept,
                 pipeline->python.modules,
                 .packed = g_get_real_time()};
    for (Side side = SIDE_BASE; side < SIDE_COUNT && pipeline->dirs[side]; side++) {
        const SideDir *dir = pipeline->dirs[side];
        pack.sides[side] = (PackedSide){pack.sides[side].config, dir->artifacts, dir->foreign,
                                        dir->build_began, dir->build_ended};
        pack.workspace = (char *)workspace_root(pipeline->workspace);
    }
    g_autoptr(cJSON) label = record_write(&pack_type, &pack, cJSON_CreateObject());
    return json_print(label);
}

bool stage_pack(Pipeline *pipeline, GError **error)
{
    g_autofree char *label = make_label(pipeline);
    g_auto(Draft) draft = {0};
    if (!draft_open(&draft, pipeline->request->out, error))
        return false;
    g_autoptr(ArchiveWriter) archive = side_archive_create(draft.file, draft.path, label, error);
    if (!archive)
        return false;
    for (Side side = SIDE_BASE; side < SIDE_COUNT && pipeline->dirs[side]; side++) {
        log_line("packing %s", side_names[side]);
        if (!side_copy_save(pipeline, pipeline->dirs[side], archive, error))
            return false;
    }
    return side_archive_finish(archive, error) && draft_finish(&draft, error);
}
