/* A result as a JSON file, which is all that `report`, `comment` and `import` need.
 *
 * Every schema up to the current one is read. A file may come from a fork's pull request, so
 * reading trusts nothing in it. */
#pragma once

#include "gate/model/result.h"
#include "util/file.h"

#define RESULT_FILE_LIMIT (128 * MEBIBYTE)

/* "-" is standard output, or standard input. Errors name the file. Nothing is written that is too
 * large to be read: to make it fit, the samples of what did not fail are left out, and then all. */
bool result_file_write(const Result *result, const char *path, GError **error);
Result *result_file_read(const char *path, GError **error);

/* Without white space, and without the members of a metric that say nothing. */
bool result_file_write_small(const Result *result, const char *path, GError **error);

/* What reading demands of a result: hexadecimal commits, an id that is safe as a file name, sample
 * columns of one length, and the verdict that its rows and findings imply. */
bool result_check(Result *result, GError **error);
