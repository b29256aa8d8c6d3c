/* What `run` does on top of the gate when GitHub Actions started it. */
#pragma once

#include "engine/deliver.h"
#include "engine/request.h"
#include "runner/git/repository.h"

/* NULL outside Actions, which the calls below allow. Call it before any child starts: it takes the
 * token out of this process's environment. */
Actions *actions_open(void);
void actions_free(Actions *actions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Actions, actions_free)

/* Fills in what the command line left open: the commits, the origin, and a place for the result
 * file. The request borrows from `actions`, and has its origin even on failure. */
bool actions_request(Actions *actions, Delivery *delivery, Request *request, GError **error);

/* Has missing commits fetched from now on, with the token. `repository` may be NULL. */
void actions_allow_fetch(const Actions *actions, Repository *repository);

/* Of the event's pull request, or NULL. */
const char *actions_title(const Actions *actions);

/* Whether the change under test carries the label right now, or needs none because it has been let
 * in already. Otherwise the error says why not. */
bool actions_check_label(const Actions *actions, const char *label, GError **error);

/* The outputs, annotations, job summary and the pull request's comment. What fails here is a
 * warning, and leaves the verdict alone. */
void actions_publish(const Actions *actions, const Result *result, const Delivery *delivery);
