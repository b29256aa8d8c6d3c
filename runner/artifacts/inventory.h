/* What one side dir has built, and how that differs from another's. Each function here enters the
 * side dirs that it reads, since a build's absolute links lead through the fixed path. */
#pragma once

#include "runner/artifacts/content.h"
#include "runner/workspace/workspace.h"

typedef struct {
    GStrv files; /* one, but in a JIT cache all that share the name */
    gint64 size;
    Digest parts[PART_COUNT]; /* summed over the files */
    GStrv hashes;             /* each file's own, in hex */
} Item;

typedef struct {
    SideDir *dir;
    bool jit;
    GTree *items;   /* name to Item */
    GTree *matches; /* each file or folder that a glob named, to its size, as a pointer */
} Inventory;

/* The files, and all below the folders, that the globs name. Each required one must name a file. */
Inventory *inventory_of_build(SideDir *dir, char *const *required, char *const *optional,
                              const Stamps *stamps, GError **error);

/* The code in the side dir's JIT caches. */
Inventory *inventory_of_jit(SideDir *dir, const Stamps *stamps, GError **error);

void inventory_free(Inventory *inventory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inventory, inventory_free)

/* Whether `part` has files, and each is among those of `whole`, which may be NULL. */
bool item_holds(const Item *whole, const Item *part);
bool inventory_holds(const Inventory *whole, const Inventory *part);

bool inventory_has_machine_code(const Inventory *inventory);

/* In order. */
GStrv inventory_names(const Inventory *inventory);
