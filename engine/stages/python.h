/* Keeps the two sides of a Python project apart. Both are set up from the files of both, so that
 * their environments are equal even when a change adds or moves a package. */
#pragma once

#include "engine/stages.h"

/* Notes the project's modules in the side dir, and gives it a virtualenv if one is wanted. */
bool set_up_python(const Pipeline *pipeline, SideDir *dir, GError **error);

/* All that set_up_python depends on, as text for a build's key. */
char *python_set_up_text(const Pipeline *pipeline, GError **error);

/* What the shared Python packages looked like before a build, and the check that they still do. The
 * state stays NULL where there is nothing to check. */
bool shared_packages_state(const Pipeline *pipeline, char **state, GError **error);
bool shared_packages_unchanged(const Pipeline *pipeline, const char *state, GError **error);
