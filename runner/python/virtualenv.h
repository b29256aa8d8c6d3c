/* A side's own virtualenv, layered over the packages of the python3 on its PATH.
 *
 * Imports look first at what the side's build installed, then in its tree, then at the runner's
 * packages. `venv --system-site-packages` would not do: from inside another virtualenv it reaches
 * past that one's packages, and it leaves `pip` and `pytest` starting the outer interpreter. */
#pragma once

#include "runner/workspace/workspace.h"

bool python_is_installed(char *const *env);

/* Makes it in the entered side dir, and puts it in the side dir's environment. `roots` are in the
 * tree. */
bool virtualenv_create(SideDir *dir, char *const *roots, GError **error);

/* Sets the variables for one that came with a copy of the side dir, if any did. */
void virtualenv_use(SideDir *dir);

/* The state of the runner's packages, as text. */
char *python_packages_state(char *const *env, GError **error);

/* The packages that differ between two states, by their paths. */
GStrv python_packages_changed(const char *before, const char *after);
