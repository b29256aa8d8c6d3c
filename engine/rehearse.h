/* Running benchmarks once in a side dir: untimed, and reporting nothing. */
#pragma once

#include "config/rows.h"
#include "engine/stages.h"
#include "runner/measure/probe.h"

/* With one arm, the row is a rehearsal. */
BenchmarkRow row_with_arms(const MatrixRow *row, Arm *arms, guint count);

/* Prepares and runs each selected row, except those that only base's config has. */
bool rehearse_as_head(const Pipeline *pipeline, SideDir *dir, GError **error);

/* Every member but the first may be NULL. */
typedef struct {
    double timeout;
    char *const *wrapper;       /* arguments before the command's own */
    const Facts *env;           /* on top of the row's; a PYTHONPATH goes before the row's */
    char *const *cases;         /* that are open */
    bool (*enough)(void *data); /* as in a Process */
    void *data;
} Rehearsal;

/* Runs a row that was measured already, and reads nothing from it. */
bool rehearse_under(const MatrixRow *row, SideDir *dir, const Rehearsal *rehearsal, GError **error);
