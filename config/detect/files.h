/* Searching a project's files. Paths start at `root`, and patterns are PCRE, by the line. */
#pragma once

#include "config/detect/project.h"

#define PLAIN_PATH "^[\\w./+-]+$"

/* Whether it is, or is in, a folder of what is built or vendored. */
bool path_is_foreign(const char *path);

/* The project's own files that match a glob, shallowest first. */
GStrv files_find(const char *root, const char *glob);
bool files_exist(const char *root, const char *glob);
GStrv files_holding(const char *root, const char *glob, const char *pattern);

/* Empty if it cannot be read. */
char *files_read(const char *root, const char *path);

bool text_holds(const char *text, const char *pattern);

/* The first group of every match, and of the first match or NULL. */
GStrv text_capture_all(const char *text, const char *pattern);
char *text_capture(const char *text, const char *pattern);

/* As a word of a shell command. */
char *path_quote(const char *path);
