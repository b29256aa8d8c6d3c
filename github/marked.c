#include "github/marked.h"

#include "util/list.h"

static const Field marked_fields[] = {
    FIELD(Marked, author, FIELD_TEXT),
    FIELD(Marked, body, FIELD_TEXT),
    {0},
};
static const RecordType marked_type = {sizeof(Marked), marked_fields};

typedef struct {
    const char *start;
    GPtrArray *found;
} Search;

/* The name is hashed, because it could end the HTML comment that hides the marker. */
char *marker_start(const char *kind, const char *name)
{
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, name, -1);
    return g_strdup_printf("\n<!-- %s %.16s ", kind, hash);
}

/* GitHub lists pull requests among the issues. */
static void collect(const cJSON *item, void *data)
{
    const Search *search = data;
    const char *text = json_get_text(item, "body");
    g_autofree char *body = g_strchomp(g_strdup(text ? text : ""));
    const char *marker = strrchr(body, '\n');
    if (!marker || !g_str_has_prefix(marker, search->start) || json_get(item, "pull_request"))
        return;
    *(Marked *)record_append(search->found, &marked_type) = (Marked){
        .id = json_get_id(item, "id"),
        .number = json_get_id(item, "number"),
        .open = g_strcmp0(json_get_text(item, "state"), "open") == 0,
        .author = g_strdup(json_get_text(json_get(item, "user"), "login")),
        .body = g_steal_pointer(&body),
    };
}

static int by_number(const void *a, const void *b)
{
    return ORDER((*(Marked *const *)a)->number, (*(Marked *const *)b)->number);
}

GPtrArray *marked_list(Api *api, const char *path, const char *start, GError **error)
{
    g_autoptr(GPtrArray) found = record_list_new();
    if (!api_each(api, path, collect, &(Search){start, found}, error))
        return NULL;
    g_ptr_array_sort(found, by_number); /* stable, and comments come in order */
    return g_steal_pointer(&found);
}
