/* What a program printed, for a message: decoded, cut short and with its secrets masked. A quote
 * belongs below the message's first line, since only that line is posted. */
#pragma once

#include <glib.h>

/* The last `lines` lines, up to a few kilobytes. */
char *quote_tail(const char *bytes, size_t length, guint lines);

/* The text, or the line of it that holds `offset`, as one short line. */
char *quote_words(const char *text);
char *quote_line(const char *text, size_t offset);
