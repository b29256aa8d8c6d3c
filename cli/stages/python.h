#pragma once

#include "cli/pipeline.h"

/* Names a Python project's modules in the site, and gives it a virtualenv if the config wants. */
bool furnish_python(const Pipeline *pipeline, Site *site, GError **error);
