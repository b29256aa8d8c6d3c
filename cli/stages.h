/* The stages of the pipeline, in order, each in cli/stages/. One that returns false ends the run:
 * as an error or, with ERROR_INVALID, as invalid. To report and go on, it adds a finding. */
#pragma once

#include "cli/pipeline.h"

typedef bool Stage(Pipeline *pipeline, GError **error);

Stage stage_commits;    /* repository, both revisions, the rule, `changed`, the origin */
Stage stage_configure;  /* config, recipes */
Stage stage_triage;     /* skips a change that cannot matter */
Stage stage_waivers;    /* refuses a malformed acceptance before any time is spent */
Stage stage_machine;    /* the lock, the hardware, the workspace */
Stage stage_build;      /* sites, furnished and built */
Stage stage_artifacts;  /* what differs, and the proof that the build is not stale */
Stage stage_expect;     /* `expect:` rules */
Stage stage_test;       /* `test:` on head */
Stage stage_measure;    /* `prepare:`, placement, then every benchmark */
Stage stage_jit;        /* what was compiled at run time, and --expect-change */
Stage stage_profile;    /* where a regression's time went */
Stage stage_acceptance; /* intended changes */

/* Fills an empty, entered site with a side's files, the harness, the inputs and a virtualenv. */
bool furnish_site(Pipeline *pipeline, Site *site, Side side, GError **error);

/* A new site with a side's `env`, furnished. */
Site *site_for_side(Pipeline *pipeline, const char *name, Side side, GError **error);

/* Runs a side's `build` at a furnished site, as site_run does. */
bool build_site(Pipeline *pipeline, Site *site, Side side, GError **error);

/* Runs one row, or with NULL each selected row, once at a site: untimed, and reporting nothing.
 * `wrapper` may give arguments to put before the command's own. */
bool rehearse(Pipeline *pipeline, Site *site, const char *name, const char *const *wrapper,
              bool prepare, GError **error);

/* Reports an input that the run changed, and lets go of them all. */
void inputs_release(Pipeline *pipeline);

/* What the shared Python packages looked like before a build, and the check that they still do. */
char *shared_packages_snapshot(const Pipeline *pipeline);
bool shared_packages_unchanged(const Pipeline *pipeline, const char *snapshot, GError **error);
