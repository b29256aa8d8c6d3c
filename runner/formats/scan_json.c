#include "runner/formats/scan.h"

#define SPACE " \t\n"

/* Log lines begin with brackets too: [INFO], [1/3], [{'loss': 0.1}]. */
static bool starts_document(const char *text)
{
    if (*text != '{' && *text != '[')
        return false;
    const char *next = text + 1 + strspn(text + 1, SPACE);
    return *text == '{' ? *next == '"' : *next == '{' && next[1] != '\'';
}

/* A string ends with its line at the latest, so that one stray quote spoils no more. */
static size_t string_length(const char *text)
{
    size_t length = 1;
    while (text[length] && text[length] != '"' && text[length] != '\n')
        length += text[length] == '\\' && text[length + 1] ? 2 : 1;
    return length + (text[length] == '"');
}

static size_t non_finite_length(const char *text)
{
    static const char *const words[] = {"infinity", "inf", "nan"};
    size_t sign = *text == '-' || *text == '+';
    for (size_t i = 0; g_ascii_isalpha(text[sign]) && i < G_N_ELEMENTS(words); i++) {
        size_t length = strlen(words[i]);
        if (g_ascii_strncasecmp(text + sign, words[i], length) == 0 &&
            !g_ascii_isalpha(text[sign + length]))
            return sign + length;
    }
    return 0;
}

bool scan_is_non_finite(const cJSON *value)
{
    const char *text = cJSON_GetStringValue(value);
    return text && *text && !text[non_finite_length(text)];
}

/* Copies up to the bracket that closes the first, and returns what follows. */
static const char *copy_document(const char *text, GString *json)
{
    size_t depth = 0;
    do {
        size_t length = non_finite_length(text);
        if (length) {
            g_string_append_printf(json, "\"%.*s\"", (int)length, text);
        } else if (*text == '"') {
            length = string_length(text);
            g_string_append_len(json, text, (gssize)length);
        } else {
            length = 1;
            depth += (*text == '{' || *text == '[') - (*text == '}' || *text == ']');
            g_string_append_c(json, *text);
        }
        text += length;
    } while (*text && depth > 0);
    return text;
}

/* Parses the document again, padded with empty lines, so that the error has the right line. */
static bool fail_at_line(const char *text, const char *start, const GString *json, GError **error)
{
    g_autoptr(GString) placed = g_string_new(NULL);
    for (const char *c = text; c < start; c++) {
        if (*c == '\n')
            g_string_append_c(placed, '\n');
    }
    cJSON_Delete(json_parse(g_string_append(placed, json->str)->str, error));
    return false;
}

/* A line may be a result that other output ran into, if it holds an object that starts as the last
 * document does. */
static void check_skipped(const GPtrArray *lines, const char *last, Sheet *sheet)
{
    const char *object = strchr(last, '{');
    g_autofree char *opening = object ? g_strndup(object, strcspn(object, ":")) : NULL;
    FOR_EACH (const char, start, opening ? lines : NULL) {
        g_autofree char *line = g_strndup(start, strcspn(start, "\n"));
        if (strstr(line, opening))
            sheet_pass_over(sheet, line);
    }
}

bool scan_json(const char *text, DocumentReader *read, void *data, Sheet *sheet, GError **error)
{
    g_autoptr(GString) json = g_string_new(NULL);
    g_autoptr(GPtrArray) skipped = g_ptr_array_new();
    for (const char *at = text; *(at += strspn(at, SPACE ".")) && !sheet_full(sheet);) {
        if (!starts_document(at)) {
            size_t length = strcspn(at, "\n");
            if (memchr(at, '{', length))
                g_ptr_array_add(skipped, (char *)at);
            at += length;
            continue;
        }
        const char *start = at;
        at = copy_document(start, g_string_truncate(json, 0));
        g_autoptr(cJSON) document = json_parse(json->str, NULL);
        if (!document)
            return fail_at_line(text, start, json, error);
        if (!read(document, data, error))
            return false;
        at += *at == ',';
    }
    check_skipped(skipped, json->str, sheet);
    return true;
}
