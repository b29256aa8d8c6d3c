/* A first noisegate.yml and workflow, from what a project's own files suggest. */
#pragma once

#include "util/error.h"

/* What could be made out. Any of the text may be NULL. */
typedef struct {
    const char *found; /* the harness, in words. Without one, there is only a name. */
    char *name;        /* of the project */
    char *build;
    GStrv artifacts, harness;
    const char *env; /* one line of YAML */
    char *run;
    const char *format, *results;
    bool gpu;
    const char *variable; /* of a matrix */
    GStrv values, spare;  /* those that are switched on, and the others */
} Starter;

void starter_clear(Starter *starter);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Starter, starter_clear)

/* Only reads: nothing of the project's is run. `name` stands in where its files give none. */
void starter_detect(Starter *starter, const char *root, const char *name);

char *starter_config(const Starter *starter);

/* `action` is noisegate's as `uses:` names it. With NULL, the runner has noisegate installed. */
char *starter_workflow(const char *default_branch, const char *action);
