/* A command that needs a shell, as a Bash script in which no failure goes unseen. */
#pragma once

/* The status of a pipeline whose reader had enough, as in `yes | head`. It is no failure, and a
 * script ends with this status for no other reason. */
#define SHELL_BROKEN_PIPE 141

/* The script ends at the first command that fails, also in a function or a substitution. A failure
 * does not count if `if`, `while`, `until`, `!` or `||` handles it, or if the command is a question
 * before `&&`, as in `test -f x && rm x`, or in an argument, as in `make CC=$(which clang)`. */
char *script_strict(const char *command);
