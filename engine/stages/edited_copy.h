/* An experiment on head's build: a fresh copy of head is built at the same path, with some of its
 * files edited, to see whether that shows. */
#pragma once

#include "engine/stages/artifacts.h"

typedef enum {
    EDIT_BREAK,    /* to text that no compiler takes */
    EDIT_LENGTHEN, /* by an empty line, which changes no script's meaning */
    EDIT_EMPTY,
} Edit;

typedef struct {
    Edit edit;
    char *const *paths; /* NULL to edit nothing */
    bool and_run;       /* the benchmarks run too, since some code is compiled only then */
} Experiment;

typedef struct {
    GError *failure;   /* of the build or a benchmark, or for a missing artifact */
    bool quoted;       /* the build failed, and printed the text that EDIT_BREAK put there */
    bool differs;      /* it made other artifacts than head's */
    bool read;         /* it may have read an edited file */
    bool machine_code; /* head's artifacts hold some */
} Effect;

void effect_clear(Effect *effect);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Effect, effect_clear)

/* False only if the experiment could not be made. */
bool edited_copy_try(Pipeline *pipeline, Experiment experiment, Effect *effect, GError **error);
