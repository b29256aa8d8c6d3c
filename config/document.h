/* One YAML document, loaded within limits, with errors that say where and what to do. */
#pragma once

#include "util/error.h"

#include <yaml.h>

typedef struct {
    const char *file;
    yaml_document_t yaml;
    guint visits; /* an alias can make a small file a large tree, so reading it is counted */
} Document;

typedef const yaml_node_t Node;

typedef struct {
    Node *key, *value;
} Entry;

bool document_load(Document *document, const char *bytes, size_t length, GError **error);

/* To the error of a file that was refused, adds where it has a no-break space. YAML takes one for a
 * letter, which leads to all kinds of errors, and an editor does not show it. */
void document_advise(const char *bytes, size_t length, GError **error);

void document_clear(Document *document);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Document, document_clear)

Node *document_root(Document *document);

/* A map's entries, as an array of Entry with "<<" merged in. Refuses a key given twice. */
GArray *document_entries(Document *document, Node *map, GError **error);

/* A list's items, as an array of Node; for anything else, that one node. */
GPtrArray *document_items(Document *document, Node *node, GError **error);

/* NULL unless the node is a scalar. */
const char *node_text(Node *node);
bool node_is_null(Node *node);

/* Puts "FILE:LINE: " before the error, and is false. */
bool document_blame(const Document *document, Node *node, GError **error);

#define fail_at(document, node, error, ...)                                                        \
    (fail(error, __VA_ARGS__), document_blame(document, node, error), error_false())
