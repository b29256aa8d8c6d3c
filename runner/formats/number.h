/* Numbers as programs print them for people: 2,100.5, 7e-05, 20.2k, 1m30.5s, 1:30.5. */
#pragma once

#include <stdbool.h>

/* A regular expression for one such number. Its only group is the number without a suffix like k.
 * It also takes in forms that number_read refuses, such as 17,25, so that no piece of them passes
 * for a number. With `in_fields`, a comma ends a number. The caller frees it. */
char *number_pattern(bool in_fields);

/* The number that the whole of `text` spells, else NaN. Minutes and hours come to seconds. */
double number_read(const char *text);
