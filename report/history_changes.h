/* The changes in a history, for a terminal or a script. */
#pragma once

#include "gate/history/change_points.h"
#include "report/table.h"

Table *changes_table_new(bool colour);
void changes_table_add(Table *table, const Series *series, const Change *change);

/* One item of the "changes" list. */
cJSON *change_json(const Series *series, const Change *change);
