/* Where a project keeps its Python code, judged by the paths of its files alone. */
#pragma once

#include <glib.h>

typedef struct {
    GStrv roots;   /* the folders to import from, "" being the tree's own; NULL without Python */
    GStrv modules; /* each "module" and "package/" in them, and each changed "namespace.member" */
} PythonLayout;

PythonLayout python_layout(char *const *paths, char *const *changed);
void python_layout_clear(PythonLayout *layout);

/* Adds the module that `name = "..."` in a pyproject.toml, setup.cfg or setup.py suggests. An
 * extension module has no file in the tree to be known by. */
void python_layout_add_name(PythonLayout *layout, const char *packaging);
