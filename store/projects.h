/* Which project a run or an import belongs to, for the store's own files.
 *
 * A project is the "owner/name" in its origin, however that is spelled. An origin that is only a
 * folder may have moved, so it joins the project with which it shares a commit. So does what has no
 * origin at all, which otherwise belongs to the database's first project. */
#pragma once

#include "store/sql.h"

/* Gives the connection two SQL functions:
 *
 *   project_name(origin)        "owner/name" for a URL, and anything else as it is
 *   is_project(project, text)   whether the text is NULL, or is the project's origin, its name or
 *                               the last part of its name */
void projects_add_functions(Store *store);

/* The key of the origin, which is added if it is new. Any member may be NULL. */
gint64 projects_add_origin(Store *store, const Origin *origin);

/* Whether `branch` is NULL, or is the default one of the origin's project. */
bool projects_is_default_branch(Store *store, gint64 origin, const char *branch);

/* Sets each origin's project, once all has been added. */
void projects_resolve(Store *store);
