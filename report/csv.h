/* CSV after RFC 4180, in which no cell is a formula to a spreadsheet. */
#pragma once

#include "gate/model/result.h"

/* One line for each metric, with raw values in the metric's unit. */
char *report_csv(const Result *result);

/* Each appends a cell and a comma. NULL and NaN make an empty cell. */
void csv_add_text(GString *out, const char *text);
void csv_add_number(GString *out, double number);

/* Turns the last cell's comma into the end of the line. */
void csv_end_line(GString *out);
