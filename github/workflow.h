/* Speaking to the runner, through its command files and its log commands. */
#pragma once

#include "util/error.h"

#include <stdio.h>

/* A larger summary is dropped whole. */
#define SUMMARY_LIMIT 1000000

/* The runner shows this many of each level for a step. */
#define MOST_ANNOTATIONS 10

/* `level` is "error", "warning" or "notice". The title and message may be users' text. */
void workflow_annotate(FILE *log, const char *level, const char *title, const char *message);

/* A warning that the diff of a pull request shows at that line. */
void workflow_annotate_line(FILE *log, const char *file, gint64 line, const char *message);

/* Each does nothing if the runner has not named its file. */
bool workflow_set_output(const char *name, const char *value, GError **error);
bool workflow_add_summary(const char *markdown, GError **error);
