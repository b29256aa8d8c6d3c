#pragma once

/* The 64-bit CPU that a program or library is for, as `uname -m` names it. Equal names are one
 * pointer. NULL for any other file, such as a script or a GPU's code. */
const char *architecture_of(const char *path);
