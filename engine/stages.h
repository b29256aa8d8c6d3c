/* The stages that a mode is a list of, each in engine/stages/, and the state that they hand on.
 *
 * A stage that returns false ends the run: as an error or, with ERROR_INVALID, as invalid. To
 * report something and go on, it adds a finding. */
#pragma once

#include "engine/request.h"
#include "gate/verdict/acceptance.h"
#include "runner/git/repository.h"
#include "runner/machine/lock.h"
#include "runner/python/layout.h"
#include "runner/workspace/kept_builds.h"
#include "runner/workspace/workspace.h"

/* How a side came to be built. All is zero for one with no `build:`. */
typedef struct {
    BuildRecord *record;
    char *setting; /* from build_setting_key */
    char *archive; /* the path of a copy, in the workspace; may be NULL */
    bool watched;  /* its uses are logged */
    bool reused;
    bool earlier; /* from an earlier command, so that a failure is to be confirmed */
    bool doubted; /* and so is any other verdict */
} Build;

static inline bool build_is_incremental(const Build *build)
{
    return build->record && build->record->incremental;
}

typedef struct {
    const Request *request;
    Result *result;
    Comparison *comparison; /* the result's first; its `skipped` ends the pipeline */

    Repository *repository; /* may be NULL with a pack */
    struct Pack *pack;      /* with --from: the label of `archive` */
    struct ArchiveReader *archive;
    GStrv messages;          /* of the commits from base to head */
    Waivers *waivers;        /* from those, and from --accept */
    GStrv changed;           /* paths that differ between the two sides */
    GStrv paths[SIDE_COUNT]; /* all of each side's; NULL with a pack */
    PythonLayout python;

    Config *config;              /* head's, made no laxer than base's */
    Config *recipes[SIDE_COUNT]; /* whose `build`, `artifacts` and `env` each side uses */
    GPtrArray *configs;          /* owns those three */
    bool base_unconfigured;      /* base has no usable config */

    GPtrArray *rows; /* of MatrixRow: what this run measures */
    guint all_rows;  /* how many there are in all shards */

    MachineLock *lock;
    struct Inputs *inputs; /* linked into every side dir */
    Workspace *workspace;
    SideDir *dirs[SIDE_COUNT];
    Build builds[SIDE_COUNT];
    struct Authors *authors; /* of what their commands write elsewhere */
    struct Keeper *keeper;   /* of what base prepares and compiles; may be NULL */

    Reuse reuse;
    bool from_scratch;        /* whatever `incremental` says */
    bool short_of_room;       /* no build is kept */
    Comparison *unconfirmed;  /* of the attempt before this one */
    char *unconfirmed_builds; /* a digest of its builds, if its verdict may stand */
    bool confirmed;           /* it does, which ends the pipeline */
} Pipeline;

typedef bool Stage(Pipeline *pipeline, GError **error);

/* commits.c */
Stage stage_head;         /* the repository, head, and the origin */
Stage stage_base;         /* base, and the rule that chose it */
Stage stage_base_is_head; /* in its place */
Stage stage_set_sides;    /* announces both, and gives them to the repository */
Stage stage_work_tree;    /* in place of all of these, where only head is wanted */

/* configure.c: each sets `config`, `recipes` and, but for a pack, `changed`. */
Stage stage_configure;           /* from both sides */
Stage stage_configure_packed;    /* from the pack's copies of both */
Stage stage_configure_head;      /* from head alone */
Stage stage_configure_yardstick; /* the benchmarks from the request's yardstick */

/* configure.c: each fits `config` to the mode. */
Stage stage_tighten;         /* makes it no laxer than base's */
Stage stage_try_all_on_base; /* even the benchmarks that base's config lacks */
Stage stage_drop_limits;
Stage stage_drop_output;

/* select.c: each sets `rows`, and has the secrets of every `env` masked. */
Stage stage_select;
Stage stage_select_variants; /* of the request's config */

Stage stage_skip_ignored;  /* skips a change that cannot matter */
Stage stage_list_files;    /* checkout.c: `paths` and `python`; it may fetch submodules */
Stage stage_check_harness; /* warns of `harness:` files that changed or do not exist */
Stage stage_find_edits;    /* the benchmarks' own files that the change edits */
Stage stage_lock;          /* the machine's lock, the workspace and `authors` */

/* build.c */
Stage stage_build; /* `dirs`, checked out and built */
Stage stage_build_head;

Stage stage_confirm; /* ends a second attempt whose builds came out as in the first */
Stage stage_pack;    /* writes the request's `out` */

/* unpack.c */
Stage stage_open_pack; /* in place of the stages of commits.c */
Stage stage_unpack;    /* in place of stage_build, and the checks on its artifacts */

/* artifacts.c */
Stage stage_artifacts; /* what differs */
Stage stage_check_reproducible;
Stage stage_find_artifacts; /* that head has them */

/* stale.c */
Stage stage_prove_fresh; /* that head's build is made from head's sources */

/* unread.c: before anything is measured, and after. */
Stage stage_watch_changes;
Stage stage_name_unread;

Stage stage_expect;    /* `expect:` rules */
Stage stage_test;      /* `test:` on a copy of head */
Stage stage_share_env; /* gives both sides head's `env`, but for what chooses the code */
Stage stage_prepare;   /* runs `prepare:` on each side */
Stage stage_measure;   /* every row */
Stage stage_measure_variants;
Stage stage_try_rows; /* for `check`: one process of each row, and a forecast */
Stage stage_jit;      /* what was compiled at run time, and --expect-change */

/* acceptance.c */
Stage stage_read_acceptances;   /* `waivers`, of which those for a harness apply now */
Stage stage_unpack_acceptances; /* in its place */
Stage stage_acceptance;         /* lets intended changes through */
Stage stage_ungate;             /* in its place, lets all through */
Stage stage_mark_unjudged;      /* says so in the result early, in case the run breaks */
