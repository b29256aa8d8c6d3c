/* The comments and issues that noisegate keeps. Each is known by a marker on its last line, which
 * GitHub does not show, and by its author: anyone can paste a marker, and any workflow can quote
 * one. */
#pragma once

#include "github/api.h"

typedef struct {
    gint64 id, number; /* a comment has no number */
    bool open;
    char *author, *body;
} Marked;

/* How a marker starts, from its line break to a space. `kind` is our own word or two, and `name`
 * may be anything. The caller adds its own words, and "-->". */
char *marker_start(const char *kind, const char *name);

/* A list of Marked, oldest first: the comments or issues at `path` whose marker has this start,
 * whoever wrote them. */
GPtrArray *marked_list(Api *api, const char *path, const char *start, GError **error);

static inline const char *marked_marker(const Marked *marked)
{
    return strrchr(marked->body, '\n');
}
