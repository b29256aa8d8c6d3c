#include "gate/model/cases.h"

#include "util/list.h"

static bool has_parameters(const Reading *reading)
{
    return reading->source == SOURCE_HARNESS && facts_get(reading->facts, CASE_FAMILY);
}

/* Each family has parameters of its own, even where it shares their names with another. */
static char *setting_of(const Reading *reading, const Fact *fact, bool with_value)
{
    const char *family = facts_get(reading->facts, CASE_FAMILY);
    return g_strjoin("\n", family ? family : "", fact->name, with_value ? fact->value : NULL, NULL);
}

static GHashTable *case_names(const Readings *readings)
{
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const Reading, reading, readings) {
        if (reading->source == SOURCE_HARNESS && reading->case_name)
            g_hash_table_add(names, reading->case_name);
    }
    return names;
}

static bool all_matched(const Readings *readings, const Readings *others)
{
    g_autoptr(GHashTable) names = case_names(others);
    FOR_EACH (const Reading, reading, readings) {
        if (has_parameters(reading) && !g_hash_table_contains(names, reading->case_name))
            return false;
    }
    return true;
}

static GHashTable *shared_parameters(const Readings *a, const Readings *b, bool rivals)
{
    g_autoptr(GHashTable) settings = table_by_text(NULL);
    FOR_EACH (const Reading, reading, a) {
        FOR_EACH (const Fact, fact, reading->facts)
            g_hash_table_add(settings, setting_of(reading, fact, rivals));
    }
    GHashTable *shared = table_by_text(NULL);
    FOR_EACH (const Reading, reading, b) {
        FOR_EACH (const Fact, fact, reading->facts) {
            g_autofree char *setting = setting_of(reading, fact, rivals);
            if (g_hash_table_contains(settings, setting))
                g_hash_table_add(shared, setting_of(reading, fact, false));
        }
    }
    return shared;
}

static char *key_of(const Reading *reading, GHashTable *shared)
{
    g_autoptr(GPtrArray) settings = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (const Fact, fact, reading->facts) {
        g_autofree char *parameter = setting_of(reading, fact, false);
        if (g_str_equal(fact->name, CASE_FAMILY) || g_hash_table_contains(shared, parameter))
            g_ptr_array_add(settings, setting_of(reading, fact, true));
    }
    g_ptr_array_sort(settings, list_by_text);
    return list_join(settings, "\n");
}

/* The names of the cases that `others` lacks, by key. A key that several have maps to NULL. */
static GHashTable *unmatched(const Readings *readings, const Readings *others, GHashTable *shared)
{
    g_autoptr(GHashTable) matched = case_names(others);
    GHashTable *names = table_by_text(NULL);
    FOR_EACH (const Reading, reading, readings) {
        if (!has_parameters(reading) || g_hash_table_contains(matched, reading->case_name))
            continue;
        char *key = key_of(reading, shared);
        bool taken = g_hash_table_contains(names, key);
        g_hash_table_insert(names, key, taken ? NULL : reading->case_name);
    }
    return names;
}

void cases_align(Readings *renamed, const Readings *kept, bool rivals)
{
    if (all_matched(renamed, kept))
        return;
    g_autoptr(GHashTable) shared = shared_parameters(renamed, kept, rivals);
    g_autoptr(GHashTable) old_names = unmatched(renamed, kept, shared);
    g_autoptr(GHashTable) new_names = unmatched(kept, renamed, shared);

    g_autoptr(GHashTable) renames = table_by_text(NULL);
    FOR_EACH_ENTRY (key, old_name, old_names) {
        if (old_name)
            g_hash_table_insert(renames, g_strdup(old_name), g_hash_table_lookup(new_names, key));
    }
    FOR_EACH (Reading, reading, renamed) {
        const char *name = reading->case_name;
        const char *new_name = name ? g_hash_table_lookup(renames, name) : NULL;
        if (new_name) {
            g_free(reading->former_case);
            reading->former_case = reading->case_name;
            reading->case_name = g_strdup(new_name);
        }
    }
}
