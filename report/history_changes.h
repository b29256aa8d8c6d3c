/* The words for the changes in a history, which the terminal and the pages share; and the changes
 * as a table or as JSON. */
#pragma once

#include "gate/history/history.h"
#include "report/history.h"
#include "report/tone.h"

#define JUMPED "jumped, not yet confirmed"

/* "code step +5.2% worse" */
char *change_label(const Series *series, const Change *change);

/* "still 21.2% worse", or "accepted, and still 21.2% slower", for a change that stands and a
 * fraction of either sign. */
char *change_standing(const Series *series, const Change *change, double remaining);

/* What else a reader has to know: how long it took, where it was fixed, and any doubt about its
 * cause. The remark also says what later gains have left of it. Either may be empty. */
char *change_caveats(const Series *series, const Change *change);
char *change_remark(const Series *series, const Change *change);

Tone change_tone(const Series *series, const Change *change);

Table *changes_table_new(bool colour);
void changes_table_add(Table *table, const Series *series, const Change *change);

/* One item of the "changes" list. */
cJSON *change_json(const Series *series, const Change *change);
