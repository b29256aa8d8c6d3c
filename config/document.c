#include "config/document.h"

#include "config/config.h"
#include "util/list.h"

#define MOST_DEPTH 32
#define MOST_ANCHORS 1000
#define MOST_ENTRIES 1000
#define MOST_VISITS 200000

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(yaml_parser_t, yaml_parser_delete)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(yaml_event_t, yaml_event_delete)

/* libyaml has no codes for most errors, so its wording picks some of the advice. */
static const char *advice_for(const yaml_parser_t *parser, char culprit)
{
    if (culprit == '\t')
        return "indent with spaces, not tabs";
    if (culprit == '`')
        return "remove Markdown's ``` lines, and put a value that starts with ` in quotes";
    if (parser->error == YAML_READER_ERROR)
        return "save the file as UTF-8";
    if (parser->error == YAML_COMPOSER_ERROR ||
        (parser->context && strstr(parser->context, "alias")))
        return "put a value that starts with * in quotes";
    if (strstr(parser->problem, "escape"))
        return "put a pattern in 'single quotes', where a backslash is itself";
    return "check the indentation, and put a value that holds `: `, `#`, `[` or `{` in quotes";
}

/* libyaml counts lines from 0. */
static bool blame_line(const Document *document, size_t line, GError **error)
{
    return document->file && fail_within(error, "%s:%zu: ", document->file, line + 1);
}

#define fail_on_line(document, line, error, ...)                                                   \
    (fail(error, __VA_ARGS__), blame_line(document, line, error))

static size_t line_at(const char *bytes, size_t offset)
{
    size_t line = 0;
    for (size_t i = 0; i < offset; i++)
        line += bytes[i] == '\n';
    return line;
}

static bool fail_syntax(const Document *document, const yaml_parser_t *parser, const char *bytes,
                        size_t length, GError **error)
{
    size_t line = parser->error == YAML_READER_ERROR
                      ? line_at(bytes, MIN(parser->problem_offset, length))
                      : parser->problem_mark.line;
    size_t start = 0;
    for (size_t seen = 0; start < length && seen < line; start++)
        seen += bytes[start] == '\n';
    size_t at = start + parser->problem_mark.column;
    return fail_on_line(document, line, error, "%s; %s", parser->problem,
                        advice_for(parser, at < length ? bytes[at] : '\0'));
}

typedef struct {
    guint depth, anchors, documents;
} Census;

static const char *objection_to(const yaml_event_t *event, Census *census)
{
    bool opens =
        event->type == YAML_MAPPING_START_EVENT || event->type == YAML_SEQUENCE_START_EVENT;
    bool scalar = event->type == YAML_SCALAR_EVENT;
    census->depth += opens;
    census->depth -=
        event->type == YAML_MAPPING_END_EVENT || event->type == YAML_SEQUENCE_END_EVENT;
    census->documents += event->type == YAML_DOCUMENT_START_EVENT;
    census->anchors += event->type == YAML_ALIAS_EVENT ||
                       ((opens || scalar) && event->data.scalar.anchor); /* first in all three */
    if (census->depth > MOST_DEPTH)
        return "nested deeper than the limit of " G_STRINGIFY(MOST_DEPTH);
    if (census->anchors > MOST_ANCHORS)
        return "more anchors and aliases than the limit of " G_STRINGIFY(MOST_ANCHORS);
    if (!scalar)
        return NULL;
    if (census->documents > 1 && event->data.scalar.length)
        return "a second document; remove the `---` before it";
    if (event->data.scalar.tag)
        return "YAML reads a leading ! as a tag; put the value in quotes";
    if (strlen((char *)event->data.scalar.value) != event->data.scalar.length)
        return "a NUL character; remove it";
    return NULL;
}

/* libyaml's loader takes quadratic time over depth and anchors, so those are counted first. */
static bool check_events(const Document *document, const char *bytes, size_t length, GError **error)
{
    g_auto(yaml_parser_t) parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const guchar *)bytes, length);
    for (Census census = {0};;) {
        g_auto(yaml_event_t) event = {0};
        if (!yaml_parser_parse(&parser, &event))
            return fail_syntax(document, &parser, bytes, length, error);
        const char *objection = objection_to(&event, &census);
        if (objection)
            return fail_on_line(document, event.start_mark.line, error, "%s", objection);
        if (event.type == YAML_STREAM_END_EVENT)
            return true;
    }
}

bool document_load(Document *document, const char *bytes, size_t length, GError **error)
{
    if (length > CONFIG_LIMIT)
        return fail_on_line(document, 0, error, "larger than the limit of 1 MiB");
    if (!check_events(document, bytes, length, error))
        return false;

    g_auto(yaml_parser_t) parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const guchar *)bytes, length);
    if (!yaml_parser_load(&parser, &document->yaml))
        return fail_syntax(document, &parser, bytes, length, error);
    return document_root(document) ||
           fail_on_line(document, 0, error, "the file is empty; it needs `benchmarks`");
}

void document_advise(const char *bytes, size_t length, GError **error)
{
    const char *space = memmem(bytes, length, "\u00A0", strlen("\u00A0"));
    if (!space || !error)
        return;
    g_autoptr(GError) cause = g_steal_pointer(error);
    fail(error, "%s\nLine %zu has a no-break space, as pasted text may; type a plain one there",
         cause->message, line_at(bytes, space - bytes) + 1);
}

void document_clear(Document *document)
{
    yaml_document_delete(&document->yaml);
}

Node *document_root(Document *document)
{
    return yaml_document_get_root_node(&document->yaml);
}

const char *node_text(Node *node)
{
    return node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : NULL;
}

bool node_is_null(Node *node)
{
    return node_text(node) && node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
           strv_has((char *[]){"", "~", "null", NULL}, node_text(node));
}

bool document_blame(const Document *document, Node *node, GError **error)
{
    return blame_line(document, node->start_mark.line, error);
}

static Node *visit(Document *document, int index, GError **error)
{
    Node *node = yaml_document_get_node(&document->yaml, index);
    document->visits += 1 + (node_text(node) ? node->data.scalar.length / 256 : 0);
    if (document->visits <= MOST_VISITS)
        return node;
    fail_at(document, node, error, "with its aliases, more than the limit of %d values",
            MOST_VISITS);
    return NULL;
}

GPtrArray *document_items(Document *document, Node *node, GError **error)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    if (node->type != YAML_SEQUENCE_NODE) {
        g_ptr_array_add(items, (void *)node);
        return g_steal_pointer(&items);
    }
    for (const int *at = node->data.sequence.items.start; at < node->data.sequence.items.top;
         at++) {
        Node *item = visit(document, *at, error);
        if (!item)
            return NULL;
        g_ptr_array_add(items, (void *)item);
    }
    return g_steal_pointer(&items);
}

static Node *find_key(const GArray *entries, guint from, const char *name)
{
    for (guint i = from; i < entries->len; i++) {
        if (g_str_equal(node_text(g_array_index(entries, Entry, i).key), name))
            return g_array_index(entries, Entry, i).key;
    }
    return NULL;
}

/* A map's own entries come before those that it merges, and an earlier one hides a later. */
static bool collect(Document *document, Node *map, guint depth, GArray *entries, GError **error)
{
    if (map->type != YAML_MAPPING_NODE || depth > MOST_DEPTH)
        return fail_at(document, map, error, "`<<` takes another map, or a list of them");
    guint own = entries->len;
    Node *merged = NULL;
    for (const yaml_node_pair_t *pair = map->data.mapping.pairs.start;
         pair < map->data.mapping.pairs.top; pair++) {
        Entry entry = {visit(document, pair->key, error), NULL};
        if (!entry.key || !(entry.value = visit(document, pair->value, error)))
            return false;
        const char *name = node_text(entry.key);
        if (!name || entries->len == MOST_ENTRIES)
            return fail_at(document, entry.key, error,
                           "a map takes up to %d keys, each a plain name", MOST_ENTRIES);
        Node *earlier = find_key(entries, own, name);
        if (earlier)
            return fail_at(document, entry.key, error,
                           "duplicate key `%s`, first on line %zu; "
                           "remove one of them",
                           name, earlier->start_mark.line + 1);
        if (g_str_equal(name, "<<"))
            merged = entry.value;
        else if (!find_key(entries, 0, name))
            g_array_append_val(entries, entry);
    }
    g_autoptr(GPtrArray) others = merged ? document_items(document, merged, error) : NULL;
    FOR_EACH (Node, other, others) {
        if (!collect(document, other, depth + 1, entries, error))
            return false;
    }
    return !merged || others;
}

GArray *document_entries(Document *document, Node *map, GError **error)
{
    g_autoptr(GArray) entries = g_array_new(TRUE, TRUE, sizeof(Entry));
    return collect(document, map, 0, entries, error) ? g_steal_pointer(&entries) : NULL;
}
