/* A text file of any size, a line at a time. */
#pragma once

#include "util/error.h"

/* `line` is decoded as by text_decode, and has no line end. `number` counts from 1. False stops the
 * reading. */
typedef bool LineVisitor(const char *path, size_t number, const char *line, void *data,
                         GError **error);

/* "-" is standard input. A line of over a mebibyte is refused. */
bool lines_read(const char *path, LineVisitor *visit, void *data, GError **error);
