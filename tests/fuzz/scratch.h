/* For the readers that take a path. */
#pragma once

#include "util/file.h"

#include <unistd.h>

typedef struct {
    char *folder;
    char *input; /* the one file in it */
} Scratch;

static inline Scratch scratch_with(const char *bytes, size_t length)
{
    Scratch scratch = {g_mkdtemp(g_strdup("/dev/shm/noisegate-fuzz-XXXXXX"))};
    scratch.input = g_build_filename(scratch.folder, "input", NULL);
    g_assert(g_file_set_contents(scratch.input, bytes, (gssize)length, NULL));
    return scratch;
}

static inline void scratch_clear(Scratch *scratch)
{
    unlink(scratch->input);
    rmdir(scratch->folder);
    g_free(scratch->folder);
    g_free(scratch->input);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scratch, scratch_clear)
