#include "runner/workspace/kept_builds.h"

#include "runner/workspace/cache.h"
#include "runner/workspace/tools.h"
#include "util/log.h"
#include "util/own.h"

/* Builds are kept no longer, since one may depend on what no log shows, such as the date. */
#define LIFETIME G_TIME_SPAN_DAY

static const CacheKind builds = {"builds", "NOISEGATE_BUILDS_LIMIT", LIFETIME, .checksummed = true};

static const Field fields[] = {
    FIELD(BuildRecord, began, FIELD_INTEGER, true), FIELD(BuildRecord, ended, FIELD_INTEGER, true),
    FIELD(BuildRecord, seconds, FIELD_NUMBER),      FIELD(BuildRecord, incremental, FIELD_FLAG),
    FIELD(BuildRecord, patched, FIELD_TEXT),        FIELD(BuildRecord, since, FIELD_INTEGER, true),
    FIELD(BuildRecord, maker, FIELD_TEXT, true),    FIELD(BuildRecord, tools, FIELD_FACTS, true),
    FIELD(BuildRecord, unseen, FIELD_TEXT),         FIELD(BuildRecord, outside, FIELD_FACTS),
    FIELD(BuildRecord, gone, FIELD_TEXTS),          {0},
};
static const RecordType build_record_type = {sizeof(BuildRecord), fields};

static const char *this_process(void)
{
    static char *id;
    return id ? id : (id = g_uuid_string_random());
}

BuildRecord *build_record_begin(const BuildRecord *origin)
{
    BuildRecord *record = origin ? record_copy(origin) : record_new(&build_record_type);
    record->began = g_get_real_time();
    record->incremental = origin;
    if (!origin) {
        record->since = record->began;
        record->maker = g_strdup(this_process());
    }
    return record;
}

void build_record_note(BuildRecord *record, const SideDir *dir, const GPtrArray *uses)
{
    tools_note(record->tools, dir, uses, record->began);
    if (!record->unseen)
        record->unseen = g_strdup(uses ? tools_find_unseen(uses) : "a command");
}

char *build_record_label(const BuildRecord *record)
{
    g_autoptr(cJSON) json = record_write(&build_record_type, record, cJSON_CreateObject());
    return json_print(json);
}

bool build_record_is_own(const BuildRecord *record)
{
    return g_str_equal(record->maker, this_process());
}

bool kept_builds_check(bool *wanted, GError **error)
{
    g_autoptr(Cache) cache = cache_open(&builds, error);
    *wanted = cache && cache_limit(cache) > 0;
    return cache && cache_save(cache, error);
}

static BuildRecord *record_if_current(const char *label)
{
    g_autoptr(cJSON) json = json_parse(label, NULL);
    g_autoptr(BuildRecord) record = record_new(&build_record_type);
    gint64 now = g_get_real_time();
    if (!json || !record_read(&build_record_type, record, json, NULL) || record->since > now ||
        record->since < now - LIFETIME)
        return NULL;
    if (record->unseen && !build_record_is_own(record)) {
        log_line("a kept build may be out of date, since what %s read or fetched is unknown",
                 record->unseen);
        return NULL;
    }
    const char *tool = tools_find_changed(record->tools);
    if (tool)
        log_line("a kept build is out of date, since %s has changed", tool);
    return tool ? NULL : g_steal_pointer(&record);
}

static bool link_out(const char *key, const char *path, GError **error)
{
    g_autoptr(Cache) cache = cache_open(&builds, error);
    g_autofree char *kept = cache && cache_find(cache, key) ? cache_path(cache, key) : NULL;
    return kept && own_link(kept, path, error) && cache_save(cache, error);
}

ArchiveReader *kept_builds_open(const char *key, const char *path, Reuse reuse,
                                BuildRecord **record, GError **error)
{
    if (reuse == REUSE_NONE || !link_out(key, path, error))
        return NULL;
    g_autoptr(ArchiveReader) archive = side_archive_open(path, error);
    *record = archive ? record_if_current(side_archive_label(archive)) : NULL;
    bool usable = *record && (reuse == REUSE_ANY || build_record_is_own(*record));
    return usable ? g_steal_pointer(&archive) : NULL;
}

bool kept_builds_clear(bool *dropped, GError **error)
{
    g_autoptr(Cache) cache = cache_open(&builds, error);
    return cache && cache_clear(cache, dropped, error);
}

bool kept_builds_add(const char *key, const char *path, bool *kept, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_errno(error, "cannot read %s", path);
    g_autoptr(Cache) cache = cache_open(&builds, error);
    g_autofree char *entry = cache ? cache_path(cache, key) : NULL;
    if (!cache || !cache_drop(cache, key, error) || !own_link(path, entry, error))
        return false;
    cache_put(cache, key, status.st_size, "archive");
    bool saved = cache_save(cache, error);
    *kept = cache_find(cache, key);
    return saved;
}
