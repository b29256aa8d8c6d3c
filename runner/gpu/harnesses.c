#include "runner/gpu/harnesses.h"

#include "util/text.h"

bool harness_may_flush(const char *name)
{
    static char *const patterns[] = {"*fillfunctor*",   "[memset]",       "*flush*",
                                     "*clear*cache*",   "*clear*l2*",     "*l2*clear*",
                                     "*::block_stream", "*::spin_kernel", NULL};
    g_autofree char *lowered = g_ascii_strdown(name, -1);
    return text_matches(patterns, lowered);
}

/* It zeroes 256 MiB of int32, with 512 to 2048 of them to a block. */
bool harness_paces(const Shape *shape)
{
    guint32 grid = shape->grid[0];
    return (grid == 1 << 15 || grid == 1 << 16 || grid == 1 << 17) && shape->grid[1] == 1 &&
           strstr(shape->name, "FillFunctor<int>");
}

bool harness_flushes_under_pacer(const Shape *shape)
{
    return strstr(shape->name, "FillFunctor<int>") || strstr(shape->name, "::spin_kernel");
}

bool harness_flush_is_guess(const char *name)
{
    g_autofree char *lowered = g_ascii_strdown(name, -1);
    return text_matches((char *[]){"*flush*", "*clear*cache*", NULL}, lowered) &&
           !strstr(lowered, "l2");
}
