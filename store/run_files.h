/* A history as a folder with one small result file for each run, for a branch or a bucket.
 *
 * A file's name comes from its run alone, and a file is never changed. So any number of writers can
 * add to copies of the folder, and the copies can be joined. Such a folder is kept for good and may
 * be public, so a file holds no log, and only the samples of what failed. */
#pragma once

#include "store/import.h"

/* Writes FOLDER/MONTH/TIME-ID.json for each of the gate's runs on a branch that has none yet. */
bool run_files_write(Store *store, const char *folder, Tally *tally, GError **error);
