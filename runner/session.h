/* A study with its probes open: runs one arm once, and gives what that yielded. */
#pragma once

#include "runner/probe.h"

typedef struct Session Session;

Session *session_open(const Study *study, GError **error);
void session_close(Session *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Session, session_close)

/* Errors begin with the arm's name. `*disturbance` is set if something foreign got in the way. */
Readings *session_run(Session *session, guint arm, bool warm_up, char **disturbance,
                      GError **error);

/* What a study's commands get on top of their site's variables. */
Facts *study_variables(const Study *study, guint arm);
