/* Series for a terminal, a script or a spreadsheet. Each takes one series at a time, so that a
 * history need never be in memory whole. */
#pragma once

#include "gate/history/series.h"
#include "report/table.h"

#define NO_LONGER_MEASURED "no longer measured"

/* A row for each series, with sparklines of its values as read and as chained. */
Table *history_table_new(bool colour);
void history_table_add(Table *table, const Series *series);

/* A row for each of the last `most` points. */
void history_points_text(GString *out, const Series *series, guint most, bool colour);

/* An object with the members that tell the series from any other. */
cJSON *history_identity(const Series *series);

/* One item of the "series" list, on one line. */
void history_json(GString *out, const Series *series);

/* The columns are those of history-csv, and more. */
#define HISTORY_CSV_HEADER                                                                         \
    "commit,time,name,value,unit,better,machine,timer,gate,subject,chained,change,low,high,run,"   \
    "project\n"
void history_csv(GString *out, const Series *series);

/* A point's commit, abbreviated unless it would then look like its neighbour. */
char *history_commit(const Series *series, guint index);

/* "driver 570.86 → 580.65", for the events from point `first` to `last`; NULL if there are none. */
char *history_events(const Series *series, guint first, guint last);
