/* Reads a YAML document into the structs that the table of keys describes. */
#include "config/config.h"

#include "config/document.h"
#include "config/keys.h"
#include "util/file.h"
#include "util/list.h"
#include "util/text.h"

#define MOST_ITEMS 10000

#define FOR_EACH_SETTING(entry, entries)                                                           \
    for (const Entry *entry = (const Entry *)(entries)->data; entry->key; entry++)

static bool read_section(Document *document, const Section *section, Node *map, const char *skipped,
                         void *settings, GError **error);

static bool blame_key(const Document *document, Node *node, const Key *key, GError **error)
{
    g_prefix_error(error, "`%s`: ", key->name);
    return document_blame(document, node, error);
}

static bool fail_shape(const Document *document, Node *node, const char *name, const char *wanted,
                       GError **error)
{
    if (node_is_null(node))
        return fail_at(document, node, error, "`%s` has no value; give it %s, or remove it", name,
                       wanted);
    const char *found = node_text(node)                    ? "a single value"
                        : node->type == YAML_SEQUENCE_NODE ? "a list"
                                                           : "a map";
    return fail_at(document, node, error, "`%s` takes %s, not %s", name, wanted, found);
}

static bool read_texts(Document *document, const Key *key, Node *node, GStrv *texts, GError **error)
{
    g_autoptr(GPtrArray) items = document_items(document, node, error);
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    FOR_EACH (Node, item, items) {
        if (!node_text(item) || node_is_null(item))
            return fail_shape(document, item, key->name,
                              "a list of single values, as in [a, 'b: c']", error);
        if (!key_accepts(key, node_text(item), error))
            return blame_key(document, item, key, error);
        g_strv_builder_add(list, node_text(item));
    }
    g_strfreev(*texts);
    *texts = g_strv_builder_end(list);
    return items;
}

static bool read_set(Document *document, const Key *key, Node *node, void *settings, GError **error)
{
    g_auto(GStrv) names = NULL;
    if (!read_texts(document, key, node, &names, error))
        return false;
    g_autofree char *text = g_strjoinv(" ", names);
    return key_assign(key, settings, text, error) || blame_key(document, node, key, error);
}

static bool read_facts(Document *document, const Key *key, Node *map, Facts *facts, GError **error)
{
    if (map->type != YAML_MAPPING_NODE)
        return fail_shape(document, map, key->name, "a map, as in {NAME: value}", error);
    g_autoptr(GArray) entries = document_entries(document, map, error);
    if (!entries)
        return false;
    FOR_EACH_SETTING (entry, entries) {
        if (!key_accepts(key, node_text(entry->key), error))
            return blame_key(document, entry->key, key, error);
        if (!node_text(entry->value))
            return fail_shape(document, entry->value, node_text(entry->key), "a single value",
                              error);
        if (!key_accepts_value(key, node_text(entry->value), error))
            return blame_key(document, entry->value, key, error);
        facts_set(facts, node_text(entry->key), node_text(entry->value));
    }
    return true;
}

/* A list of globs stands for a map from them to empty texts. */
static bool read_glob_map(Document *document, const Key *key, Node *node, Facts **map,
                          GError **error)
{
    *map = facts_new();
    if (key->type == KEY_LIMITS || node->type == YAML_MAPPING_NODE)
        return read_facts(document, key, node, *map, error);
    g_auto(GStrv) globs = NULL;
    bool read = read_texts(document, key, node, &globs, error);
    FOR_EACH_TEXT (glob, globs)
        facts_append(*map, glob, "");
    return read;
}

static Node *value_of(const GArray *entries, const char *name)
{
    FOR_EACH_SETTING (entry, entries) {
        if (g_str_equal(node_text(entry->key), name))
            return entry->value;
    }
    return NULL;
}

static bool check_unique(const Document *document, const Key *key, const GPtrArray *list,
                         Node *node, GError **error)
{
    const void *last = list->pdata[list->len - 1];
    const char *name = *(char *const *)last;
    if (list->len > MOST_ITEMS)
        return fail_at(document, node, error, "`%s` is limited to %d", key->name, MOST_ITEMS);
    return !name || settings_find(list, name) == last ||
           fail_at(document, node, error, "duplicate name `%s` in `%s`; rename one of them", name,
                   key->name);
}

/* `- name: a`, which is also a way to write a KEY_NAMED. */
static bool read_item(Document *document, const Key *key, Node *item, GPtrArray *list,
                      GError **error)
{
    if (item->type != YAML_MAPPING_NODE)
        return fail_shape(document, item, key->name, "entries that start like `- name: …`", error);
    g_autoptr(GArray) entries = document_entries(document, item, error);
    if (!entries)
        return false;
    Node *name = key->type == KEY_NAMED ? value_of(entries, "name") : NULL;
    if (key->type == KEY_NAMED && !(name && node_text(name)))
        return fail_at(document, item, error, "`%s` takes a map, as in {name: value}", key->name);
    void *settings = settings_append(key, list, name ? node_text(name) : NULL);
    return read_section(document, key->section, item, name ? "name" : NULL, settings, error) &&
           check_unique(document, key, list, item, error);
}

static bool read_list(Document *document, const Key *key, Node *node, GPtrArray *list,
                      GError **error)
{
    if (node->type != YAML_SEQUENCE_NODE)
        return fail_shape(document, node, key->name,
                          key->type == KEY_NAMED ? "a map, as in {name: value}"
                                                 : "a list whose entries start with `- `",
                          error);
    g_autoptr(GPtrArray) items = document_items(document, node, error);
    FOR_EACH (Node, item, items) {
        if (!read_item(document, key, item, list, error))
            return false;
    }
    return items;
}

static bool read_value(Document *document, const Key *key, Node *node, void *settings,
                       GError **error);

static bool finish(const Document *document, const Section *section, Node *node, void *settings,
                   GError **error)
{
    return !section->finish || section->finish(settings, error) ||
           document_blame(document, node, error);
}

static bool read_named(Document *document, const Key *key, Node *map, GPtrArray *list,
                       GError **error)
{
    const Section *section = key->section;
    const Key *shorthand = section_key(section, section->shorthand);
    g_autoptr(GArray) entries = document_entries(document, map, error);
    if (!entries)
        return false;
    FOR_EACH_SETTING (entry, entries) {
        void *settings = settings_append(key, list, node_text(entry->key));
        bool read = entry->value->type == YAML_MAPPING_NODE
                        ? read_section(document, section, entry->value, NULL, settings, error)
                        : read_value(document, shorthand, entry->value, settings, error) &&
                              finish(document, section, entry->value, settings, error);
        if (!read)
            return false;
    }
    return true;
}

static bool read_value(Document *document, const Key *key, Node *node, void *settings,
                       GError **error)
{
    void *slot = key_slot(key, settings);
    switch (key->type) {
    case KEY_TEXTS:
    case KEY_PATHS:
    case KEY_PATTERNS:
        return read_texts(document, key, node, slot, error);
    case KEY_SET:
        return read_set(document, key, node, settings, error);
    case KEY_MAP:
    case KEY_ENV:
        return read_facts(document, key, node, *(Facts **)slot, error);
    case KEY_THRESHOLDS:
    case KEY_LIMITS:
    case KEY_PLACES:
        return read_glob_map(document, key, node, slot, error);
    case KEY_SECTION:
        return read_section(document, key->section, node, NULL, slot, error);
    case KEY_NAMED:
    case KEY_LIST:
        if (key->type == KEY_NAMED && node->type == YAML_MAPPING_NODE)
            return read_named(document, key, node, *(GPtrArray **)slot, error);
        return read_list(document, key, node, *(GPtrArray **)slot, error);
    default:
        if (!node_text(node) || node_is_null(node))
            return fail_shape(document, node, key->name, "a single value", error);
        return key_assign(key, settings, node_text(node), error) ||
               blame_key(document, node, key, error);
    }
}

static bool fail_unknown(const Document *document, const Section *section, Node *node,
                         GError **error)
{
    const char *name = node_text(node);
    const Section *other = section == &config_section ? &benchmark_section : &config_section;
    g_auto(GStrv) names = NULL;
    FOR_EACH_KEY (key, section)
        strv_add(&names, key->name);
    FOR_EACH_KEY (key, other) {
        if (key->shared)
            strv_add(&names, key->name);
    }
    const char *nearest = text_nearest(name, (const char *const *)names);
    g_autofree char *all = g_strjoinv(", ", names);
    if (section_key(other, name))
        return fail_at(document, node, error, "`%s` belongs to %s, not to %s; move it there", name,
                       other->noun, section->noun);
    if (nearest)
        return fail_at(document, node, error, "unknown key `%s`; did you mean `%s`?", name,
                       nearest);
    return fail_at(document, node, error, "unknown key `%s`; %s takes %s", name, section->noun,
                   all);
}

/* Top-level keys that the benchmarks read, and those that only hold YAML anchors. */
static bool passed_over(const Section *section, const char *name)
{
    const Key *key = section_key(&benchmark_section, name);
    return section == &config_section && ((key && key->shared) || g_str_has_prefix(name, "x-"));
}

/* Whether the key is set in the section or, for the top level, in any benchmark. */
static bool is_set(const Section *section, const void *settings, const char *name)
{
    const Key *key = section_key(section, name);
    bool set = key && key_is_set(key, settings);
    if (section == &config_section) {
        FOR_EACH (const Benchmark, benchmark, ((const Config *)settings)->benchmarks)
            set = set || is_set(&benchmark_section, benchmark, name);
    }
    return set;
}

static bool check_effect(const Document *document, const Section *section, const Entry *entry,
                         const void *settings, GError **error)
{
    const Key *key = section_key(section, node_text(entry->key));
    if (!key || !key->needs || !key_is_set(key, settings))
        return true;
    g_auto(GStrv) needed = g_strsplit(key->needs, " ", -1);
    FOR_EACH_TEXT (name, needed) {
        if (is_set(section, settings, name))
            return true;
    }
    g_autofree char *names = g_strjoinv("` or `", needed);
    return fail_at(document, entry->key, error,
                   "`%s` does nothing without `%s`; add that, or remove it", key->name, names);
}

static bool read_section(Document *document, const Section *section, Node *map, const char *skipped,
                         void *settings, GError **error)
{
    if (map->type != YAML_MAPPING_NODE)
        return fail_at(document, map, error, "%s has to be a map, with keys such as `%s:`",
                       section->noun, section->keys[0].name);
    g_autoptr(GArray) entries = document_entries(document, map, error);
    g_autoptr(GArray) top =
        entries ? document_entries(document, document_root(document), error) : NULL;
    if (!top)
        return false;
    FOR_EACH_SETTING (entry, entries) {
        const char *name = node_text(entry->key);
        if (!section_key(section, name) && g_strcmp0(name, skipped) && !passed_over(section, name))
            return fail_unknown(document, section, entry->key, error);
    }
    FOR_EACH_KEY (key, section) {
        Node *value = value_of(entries, key->name);
        value = !value && key->shared ? value_of(top, key->name) : value;
        if (!value && key->required)
            return fail_at(document, map, error, "%s needs `%s`", section->noun, key->name);
        if (value && !read_value(document, key, value, settings, error))
            return false;
    }
    FOR_EACH_SETTING (entry, entries) {
        if (!check_effect(document, section, entry, settings, error))
            return false;
    }
    return finish(document, section, map, settings, error);
}

/* A top-level default has to be right even if every benchmark overrides it. */
static bool check_defaults(Document *document, GError **error)
{
    g_autoptr(GArray) top = document_entries(document, document_root(document), error);
    Benchmark unused = {0};
    settings_init(&benchmark_section, &unused);
    bool valid = top;
    FOR_EACH_KEY (key, &benchmark_section) {
        Node *value = valid && key->shared ? value_of(top, key->name) : NULL;
        valid = valid && (!value || read_value(document, key, value, &unused, error));
    }
    settings_clear(&benchmark_section, &unused);
    return valid;
}

/* libyaml also reads UTF-16, which it knows by the byte-order mark. */
static char *text_of(const char *bytes, size_t length)
{
    bool wide = length > 0 && (guchar)*bytes >= 0xFE;
    g_autofree char *narrow =
        wide ? g_convert(bytes, (gssize)length, "UTF-8", "UTF-16", NULL, &length, NULL) : NULL;
    return text_decode(narrow ? narrow : bytes, length);
}

Config *config_parse(const char *bytes, size_t length, const char *file, GError **error)
{
    g_auto(Document) document = {.file = file};
    g_autoptr(Config) config = g_new0(Config, 1);
    settings_init(&config_section, config);
    if (!document_load(&document, bytes, length, error) ||
        !read_section(&document, &config_section, document_root(&document), NULL, config, error) ||
        !check_defaults(&document, error)) {
        document_advise(bytes, length, error);
        return NULL;
    }
    config->text = text_of(bytes, length);
    return g_steal_pointer(&config);
}

Config *config_load(const char *path, GError **error)
{
    path = path ? path : CONFIG_FILE;
    g_autoptr(GString) bytes = file_read(path, CONFIG_LIMIT, error);
    return bytes ? config_parse(bytes->str, bytes->len, path, error) : NULL;
}
