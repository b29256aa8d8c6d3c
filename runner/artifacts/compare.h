#pragma once

#include "gate/model/evidence.h"
#include "runner/artifacts/inventory.h"

/* Adds an Artifact for each name on either side, and the functions that were added, removed or
 * resized. Sets the status if anything differs. */
bool artifacts_compare(Artifacts *artifacts, const Inventory *base, const Inventory *head,
                       GError **error);
