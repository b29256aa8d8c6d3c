/* Users' text in GitHub's Markdown, where it has to stay text: no markup or HTML, and none of what
 * GitHub adds after parsing, such as mentions, issue references and links. Backslashes do not stop
 * those, so outside code a zero-width space does. Each call appends a bounded amount. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* For the middle of a line or a table's cell. */
void markdown_text(GString *out, const char *text);

/* The same for one of our sentences, in which what is `quoted` is set as code. */
void markdown_sentence(GString *out, const char *text);

/* A name or a command, set as code. */
void markdown_code(GString *out, const char *text, bool in_table);

/* Lines shown as they are. */
void markdown_block(GString *out, const char *text);
