/* PTX without comments and line information, which hold the source's position, time and size. */
#include "runner/artifacts/content.h"

static Extent next_line(Extent *text)
{
    const char *newline = memchr(text->data, '\n', text->size);
    Extent line = {text->data, newline ? (size_t)(newline - text->data) : text->size};
    *text = extent_skip(*text, line.size + 1);
    while (line.size && (g_ascii_isspace(*line.data) || !*line.data))
        line = extent_skip(line, 1);
    return line;
}

static bool is_directive(Extent line, const char *name)
{
    Extent rest = extent_skip(line, strlen(name));
    return extent_starts_with(line, name) && rest.size && g_ascii_isspace(*rest.data);
}

static bool is_line_information(Extent line)
{
    return is_directive(line, ".loc") || is_directive(line, ".file") ||
           extent_starts_with(line, "$L__func_") || extent_starts_with(line, "$L__tmp");
}

void content_read_ptx(const Content *content, Extent bytes)
{
    if (!content->parts)
        return;
    Digest chain = {.low = content->scope};
    bool in_section = false; /* PTX has sections for DWARF alone */
    for (Extent rest = bytes; rest.size;) {
        Extent line = next_line(&rest);
        if (in_section || is_directive(line, ".section"))
            in_section = !memchr(line.data, '}', line.size);
        else if (line.size && !extent_starts_with(line, "//") && !is_line_information(line))
            chain = digest_bytes(line, NULL, chain.low);
    }
    digest_add(&content->parts[PART_DEVICE], chain);
}
