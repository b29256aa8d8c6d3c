#include "util/lines.h"

#include "util/file.h"
#include "util/outputs.h"
#include "util/text.h"

#include <stdio.h>

/* How many of the bytes make whole lines. A final "\r" may be half of a line end. */
static size_t whole_lines(const char *bytes, size_t length)
{
    const char *end = memrchr(bytes, '\n', length);
    end = end ? end : memrchr(bytes, '\r', length - 1);
    return end ? end + 1 - bytes : 0;
}

bool lines_read(const char *path, LineVisitor *visit, void *data, GError **error)
{
    if (!outputs_note_read(path, error))
        return false;
    g_autoptr(FILE) file = fopen(g_str_equal(path, "-") ? "/dev/stdin" : path, "re");
    if (!file)
        return fail_errno(error, "cannot read %s", path);
    g_autofree char *block = g_malloc(MEBIBYTE);
    for (size_t held = 0, number = 1; !feof(file);) {
        held += fread(block + held, 1, MEBIBYTE - held, file);
        if (ferror(file))
            return fail_errno(error, "cannot read %s", path);
        size_t whole = feof(file) ? held : whole_lines(block, held);
        if (whole == 0 && held > 0)
            return fail(error, "%s: line %zu is over the limit of 1 MiB", path, number);
        g_autofree char *text = text_decode(block, whole);
        for (char *rest = text; rest && *rest; number++) {
            if (!visit(path, number, strsep(&rest, "\n"), data, error))
                return false;
        }
        held -= whole;
        memmove(block, block + whole, held);
    }
    return true;
}
