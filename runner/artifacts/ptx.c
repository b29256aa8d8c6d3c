/* PTX without comments and line information, which hold the source's position, time and size. */
#include "runner/artifacts/content.h"

static Span next_line(Span *text)
{
    const char *newline = memchr(text->data, '\n', text->size);
    Span line = {text->data, newline ? (size_t)(newline - text->data) : text->size};
    *text = span_skip(*text, line.size + 1);
    while (line.size && (g_ascii_isspace(*line.data) || !*line.data))
        line = span_skip(line, 1);
    return line;
}

static bool is_directive(Span line, const char *name)
{
    Span rest = span_skip(line, strlen(name));
    return span_starts_with(line, name) && rest.size && g_ascii_isspace(*rest.data);
}

static bool is_line_information(Span line)
{
    return is_directive(line, ".loc") || is_directive(line, ".file") ||
           span_starts_with(line, "$L__func_") || span_starts_with(line, "$L__tmp");
}

void content_read_ptx(const Content *content, Span bytes)
{
    if (!content->parts)
        return;
    Digest chain = {.low = content->scope};
    bool in_section = false; /* PTX has sections for DWARF alone */
    for (Span rest = bytes; rest.size;) {
        Span line = next_line(&rest);
        if (in_section || is_directive(line, ".section"))
            in_section = !memchr(line.data, '}', line.size);
        else if (line.size && !span_starts_with(line, "//") && !is_line_information(line))
            chain = digest_bytes(line, NULL, chain.low);
    }
    digest_add(&content->parts[PART_DEVICE], chain);
}
