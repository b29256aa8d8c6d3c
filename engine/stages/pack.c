#include "engine/pack.h"

#include "engine/stages/side_copy.h"
#include "gate/model/redact.h"
#include "util/log.h"

static const Field fields[] = {
    FIELD(Pack, origin, FIELD_RECORD, true, .record = &origin_type),
    FIELD(Pack, comparison, FIELD_RECORD, true, .record = &comparison_type),
    {"base_config", offsetof(Pack, configs[SIDE_BASE]), FIELD_TEXT},
    {"head_config", offsetof(Pack, configs[SIDE_HEAD]), FIELD_TEXT, true},
    FIELD(Pack, base_unconfigured, FIELD_FLAG),
    FIELD(Pack, changed, FIELD_TEXTS),
    FIELD(Pack, messages, FIELD_TEXTS),
    FIELD(Pack, accepted, FIELD_TEXTS),
    FIELD(Pack, modules, FIELD_TEXTS),
    {"base_artifacts", offsetof(Pack, artifacts[SIDE_BASE]), FIELD_TEXTS},
    {"head_artifacts", offsetof(Pack, artifacts[SIDE_HEAD]), FIELD_TEXTS},
    FIELD(Pack, workspace, FIELD_TEXT),
    FIELD(Pack, host, FIELD_TEXT),
    FIELD(Pack, began, FIELD_INTEGER),
    FIELD(Pack, ended, FIELD_INTEGER),
    {0},
};
const RecordType pack_type = {sizeof(Pack), fields};

static char *make_label(const Pipeline *pipeline)
{
    const Config *base = pipeline->recipes[SIDE_BASE];
    result_redact(pipeline->result);
    Pack pack = {pipeline->result->origin,
                 *pipeline->comparison,
                 {base == pipeline->config ? NULL : base->text, pipeline->config->text},
                 pipeline->base_unconfigured,
                 pipeline->changed,
                 pipeline->messages,
                 pipeline->request->accept,
                 .host = (char *)g_get_host_name()};
    pack.began = pack.ended = g_get_real_time();
    for (Side side = SIDE_BASE; side < SIDE_COUNT && pipeline->dirs[side]; side++) {
        pack.modules = pipeline->dirs[side]->modules;
        pack.artifacts[side] = pipeline->dirs[side]->artifacts;
        pack.workspace = (char *)workspace_root(pipeline->workspace);
        if (pipeline->builds[side].record)
            pack.began = MIN(pack.began, pipeline->builds[side].record->since);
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
    g_autoptr(ArchiveWriter) archive = archive_create(draft.file, draft.path, label, error);
    if (!archive)
        return false;
    for (Side side = SIDE_BASE; side < SIDE_COUNT && pipeline->dirs[side]; side++) {
        log_line("packing %s", side_names[side]);
        if (!side_copy_save(pipeline, pipeline->dirs[side], archive, error))
            return false;
    }
    return draft_finish(&draft, error);
}
