#include "runner/workspace/kept_builds.h"

#include "runner/process/cancel.h"
#include "runner/workspace/cache.h"
#include "runner/workspace/side_archive.h"
#include "runner/workspace/tools.h"
#include "util/log.h"
#include "util/own.h"

/* A build also depends on what it downloads, which nothing here can see. */
#define LIFETIME G_TIME_SPAN_DAY

static const CacheKind builds = {"builds", "NOISEGATE_BUILDS_LIMIT", LIFETIME, .checksummed = true};

static const Field fields[] = {
    FIELD(BuildRecord, began, FIELD_INTEGER, true),
    FIELD(BuildRecord, ended, FIELD_INTEGER, true),
    FIELD(BuildRecord, seconds, FIELD_NUMBER),
    FIELD(BuildRecord, incremental, FIELD_FLAG),
    FIELD(BuildRecord, since, FIELD_INTEGER, true),
    FIELD(BuildRecord, maker, FIELD_TEXT, true),
    FIELD(BuildRecord, tools, FIELD_FACTS, true),
    FIELD(BuildRecord, outside, FIELD_FACTS),
    {0},
};
const RecordType build_record_type = {sizeof(BuildRecord), fields};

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

/* NULL for an archive that is damaged or out of date. */
static BuildRecord *read_if_current(const char *path)
{
    g_autoptr(ArchiveReader) archive = archive_open(path, NULL);
    g_autoptr(cJSON) label = archive ? json_parse(archive_label(archive), NULL) : NULL;
    g_autoptr(BuildRecord) record = record_new(&build_record_type);
    gint64 now = g_get_real_time();
    if (!label || !record_read(&build_record_type, record, label, NULL) || record->since > now ||
        record->since < now - LIFETIME)
        return NULL;
    const char *tool = tools_find_changed(record->tools);
    if (tool)
        log_line("a kept build is out of date, since %s has changed", tool);
    return tool ? NULL : g_steal_pointer(&record);
}

bool kept_builds_find(const char *key, const char *path, BuildRecord **record, GError **error)
{
    g_autoptr(Cache) cache = cache_open(&builds, error);
    if (!cache || !cache_find(cache, key))
        return cache;
    g_autofree char *kept = cache_path(cache, key);
    *record = read_if_current(kept);
    if (!*record && !cancel_check(error))
        return false; /* the reading was cut short, which says nothing about the archive */
    return (*record ? own_link(kept, path, error) : cache_drop(cache, key, error)) &&
           cache_save(cache, error);
}

bool kept_builds_add(const char *key, const char *path, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_errno(error, "cannot read %s", path);
    g_autoptr(Cache) cache = cache_open(&builds, error);
    g_autofree char *kept = cache ? cache_path(cache, key) : NULL;
    if (!cache || !cache_drop(cache, key, error) || !own_link(path, kept, error))
        return false;
    cache_put(cache, key, status.st_size, "archive");
    return cache_save(cache, error);
}
