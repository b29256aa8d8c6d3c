/* A request in, one result out, through the stages of a mode. */
#pragma once

#include "engine/request.h"

typedef struct Mode Mode;

extern const Mode mode_run;      /* gates a change */
extern const Mode mode_measure;  /* reports its changes, and judges none */
extern const Mode mode_pack;     /* builds and checks both sides, into a file */
extern const Mode mode_run_pack; /* the first two, on such a file */
extern const Mode mode_measure_pack;
extern const Mode mode_calibrate; /* measures head against a second build of itself */
extern const Mode mode_bisect;    /* these two measure old commits, and check nothing */
extern const Mode mode_backfill;
extern const Mode mode_check;   /* tries the config on the work tree, and compares nothing */
extern const Mode mode_compare; /* measures a config's variants, in the current folder */

/* Never fails: what went wrong is in the result, which is concluded but not yet stored. */
Result *pipeline_run(const Mode *mode, const Request *request);

/* The first finding that makes the run an error or invalid, or NULL. */
const Finding *first_fault(const Result *result);
