#include "helpers/tracer/ranges.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static struct {
    char *text; /* one after another, each with its terminator */
    size_t size;
} patterns;

__attribute__((constructor)) static void read_patterns(void)
{
    const char *lines = getenv(TRACER_RANGES_VARIABLE);
    patterns.text = lines ? strdup(lines) : NULL;
    patterns.size = patterns.text ? strlen(patterns.text) : 0;
    for (size_t i = 0; i < patterns.size; i++)
        if (patterns.text[i] == '\n')
            patterns.text[i] = '\0';
}

bool ranges_named(void)
{
    return patterns.size;
}

bool ranges_match(const char *name)
{
    for (size_t at = 0; at < patterns.size; at += strlen(patterns.text + at) + 1)
        if (fnmatch(patterns.text + at, name, 0) == 0)
            return true;
    return false;
}
