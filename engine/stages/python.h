/* Keeps the two sides of a Python project apart. Both are set up from the files of both, so that
 * their environments are equal even when a change adds or moves a package. */
#pragma once

#include "engine/stages.h"

/* Sets the pipeline's `python`, from its `paths`. */
bool find_python(Pipeline *pipeline, GError **error);

/* Gives the side dir a virtualenv, if one is wanted. */
bool set_up_python(const Pipeline *pipeline, SideDir *dir, GError **error);

/* What the shared Python packages looked like before a build, and the check that they still do. The
 * state stays NULL where there is nothing to check. */
bool shared_packages_state(const Pipeline *pipeline, char **state, GError **error);
bool shared_packages_unchanged(const Pipeline *pipeline, const char *state, GError **error);
