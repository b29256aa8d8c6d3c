#include "util/quote.h"

#include "util/secrets.h"
#include "util/text.h"

#define TAIL_BYTES 4096
#define LONGEST_QUOTE 200

char *quote_tail(const char *bytes, size_t length, guint lines)
{
    /* Masked before it is cut, so that the cut cannot leave half of a secret. */
    size_t window = MIN(length, 4 * TAIL_BYTES);
    g_autofree char *decoded = text_decode(bytes + length - window, window);
    g_autofree char *masked = secrets_mask(decoded);
    g_autofree char *text = g_strchomp(text_mask(masked));
    const char *end = text + strlen(text), *start = end;
    while (start > text && end - start < TAIL_BYTES && (start[-1] != '\n' || --lines > 0))
        start = g_utf8_prev_char(start);
    return g_strdup(start);
}

char *quote_words(const char *text)
{
    g_autofree char *decoded = text_decode(text, strnlen(text, 4 * TAIL_BYTES));
    g_autofree char *masked = secrets_mask(decoded);
    g_autofree char *line = g_strstrip(text_inert(masked));
    return text_shorten(line, LONGEST_QUOTE);
}

char *quote_line(const char *text, size_t offset)
{
    while (offset > 0 && !strchr("\r\n", text[offset - 1]))
        offset--;
    g_autofree char *line = g_strndup(text + offset, strcspn(text + offset, "\r\n"));
    return quote_words(line);
}
