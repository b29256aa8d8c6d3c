#pragma once

/* The C++ name that a symbol stands for, or a copy of the symbol if it stands for none. */
char *demangle(const char *symbol);
