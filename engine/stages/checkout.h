#pragma once

#include "engine/stages.h"

/* A new side dir, entered, with a side's `env` and files, the harness, the inputs and a virtualenv.
 */
SideDir *check_out_side(Pipeline *pipeline, const char *name, Side side, GError **error);

/* Whether anything may have asked git for the commit of a side dir, since its checkout. */
bool may_know_commit(const SideDir *dir);

/* Reports an input that the run changed, and lets go of them all. */
void inputs_release(Pipeline *pipeline);
