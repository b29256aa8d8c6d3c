/* Catch2's XML reporter, versions 2 and 3. Times are always in nanoseconds. */
#include "runner/formats/readers.h"
#include "util/list.h"

#define MOST_DEPTH 100

typedef struct {
    Sheet *sheet;
    GPtrArray *path; /* the names of the test case, sections and benchmark that are open */
    guint depth;
} Reader;

static char *const named_elements[] = {"TestCase", "Section", "BenchmarkResults", NULL};

static const char *attribute(const char **names, const char **values, const char *wanted)
{
    for (size_t i = 0; names[i]; i++) {
        if (g_str_equal(names[i], wanted))
            return values[i];
    }
    return "";
}

static void start_element(GMarkupParseContext *context, const char *element, const char **names,
                          const char **values, void *data, GError **error)
{
    Reader *reader = data;
    const GSList *parent = g_markup_parse_context_get_element_stack(context)->next;
    bool in_benchmark = parent && g_str_equal(parent->data, "BenchmarkResults");
    if (++reader->depth > MOST_DEPTH)
        fail(error, "elements are nested beyond the limit of %d", MOST_DEPTH);
    if (strv_has(named_elements, element))
        g_ptr_array_add(reader->path, g_strdup(attribute(names, values, "name")));

    if (g_str_equal(element, "BenchmarkResults") && !sheet_full(reader->sheet)) {
        g_autofree char *name = list_join(reader->path, "/");
        sheet_begin(reader->sheet, (Case){name, .origin = ORIGIN_UNIQUE});
    } else if (in_benchmark && g_str_equal(element, "mean")) {
        sheet_add(reader->sheet, (Measure){"time", "ns"},
                  scan_number(attribute(names, values, "value")));
    } else if (in_benchmark && g_str_equal(element, "failed")) {
        sheet_omit(reader->sheet, "failed", attribute(names, values, "message"));
    }
}

static void end_element(GMarkupParseContext *context G_GNUC_UNUSED, const char *element, void *data,
                        GError **error G_GNUC_UNUSED)
{
    Reader *reader = data;
    reader->depth--;
    if (strv_has(named_elements, element))
        g_ptr_array_remove_index(reader->path, reader->path->len - 1);
}

/* The length of the tag at `text`, or 0 if it is not read. Catch2 leaves > as it is in a value. */
static size_t tag_length(const char *text)
{
    static char *const others[] = {"Catch", "Catch2TestRun", "mean", "failed", NULL};
    const char *at = text + 1 + (text[1] == '/');
    g_autofree char *element = g_strndup(at, strcspn(at, " \t\n/<>"));
    if (!strv_has(named_elements, element) && !strv_has(others, element))
        return 0;
    for (bool quoted = false; *at && (quoted || *at != '>'); at++)
        quoted ^= *at == '"';
    return at - text + (*at == '>');
}

/* What the program prints lands between the tags, unescaped, and would not parse. It becomes
 * spaces, so that an error still has the right line and column. */
static bool blank_all_but_tags(char *text)
{
    bool any = false;
    while (*text) {
        size_t length = *text == '<' ? tag_length(text) : 0;
        if (length == 0 && *text != '\n')
            *text = ' ';
        any = any || length > 0;
        text += MAX(length, 1);
    }
    return any;
}

bool read_catch2(char *text, Sheet *sheet, GError **error)
{
    static const GMarkupParser parser = {start_element, end_element};
    if (!blank_all_but_tags(text))
        return true;
    g_autoptr(GPtrArray) path = g_ptr_array_new_with_free_func(g_free);
    Reader reader = {sheet, path};
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, &reader, NULL);
    g_autoptr(GError) cause = NULL;
    return (g_markup_parse_context_parse(context, text, -1, &cause) &&
            g_markup_parse_context_end_parse(context, &cause)) ||
           fail(error, "the report is cut short or is not valid XML\n%s", cause->message);
}
