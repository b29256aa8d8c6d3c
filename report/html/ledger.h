/* How each time in a dashboard moved, kept so that a total's page can list its parts (parts.h).
 * Series come in order of id, where a slash sorts before a colon, so parts precede their total. */
#pragma once

#include "gate/history/history.h"
#include "report/html/site.h"

typedef struct Ledger Ledger;

Ledger *ledger_new(void);
void ledger_free(Ledger *ledger);

/* For how often each kernel is launched, which a series does not tell. Newest first. */
void ledger_add_run(Ledger *ledger, const Result *result);

void ledger_add_series(Ledger *ledger, Site *site, const History *history);

/* An array of Part: those of the total that moved, began or ended with this change of it. */
GArray *ledger_parts(const Ledger *ledger, const Series *total, const Change *change);
