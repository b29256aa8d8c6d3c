/* The token that the workflow hands us. */
#pragma once

/* Moves it out of the environment, and has it masked in all that we write. NULL if there is none.
 *
 * Unsetting a variable is not enough, since /proc shows any process of the same user the
 * environment that we started with. So its bytes are wiped, under whatever name they came, and our
 * memory is closed to debuggers. */
char *token_take(void);

/* The header with which git authenticates to GitHub, masked likewise. */
char *token_git_header(const char *token);
