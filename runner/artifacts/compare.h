#pragma once

#include "runner/artifacts/inventory.h"

/* A report keeps no more changed functions than this. */
#define MOST_FUNCTIONS 1000

/* Adds an Artifact for each name on either side, and the functions that were added, removed or
 * resized. Sets the status if anything differs. */
bool artifacts_compare(Artifacts *artifacts, const Inventory *base, const Inventory *head,
                       GError **error);
