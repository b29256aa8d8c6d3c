#include "github/workflow.h"

#include "util/text.h"
#include "util/variable.h"

/* The runner takes 4,096 UTF-16 units, and a character may be two. */
#define LONGEST_MESSAGE 2000
#define LONGEST_TITLE 200

/* `reserved` lists the characters that the runner wants percent-encoded. */
static void write_escaped(FILE *log, const char *text, guint most, const char *reserved)
{
    g_autofree char *masked = text_mask(text);
    g_autofree char *shortened = text_shorten(masked, most);
    g_auto(GStrv) lines = text_inert_lines(shortened);
    for (guint i = 0; lines[i]; i++) {
        fputs(i ? "%0A" : "", log);
        for (const char *c = lines[i]; *c; c++)
            fprintf(log, strchr(reserved, *c) ? "%%%02X" : "%c", *c);
    }
}

static void finish_annotation(FILE *log, const char *title, const char *message)
{
    fputs("title=", log);
    write_escaped(log, title, LONGEST_TITLE, "%:,");
    fputs("::", log);
    write_escaped(log, message, LONGEST_MESSAGE, "%");
    fputc('\n', log);
    fflush(log);
}

void workflow_annotate(FILE *log, const char *level, const char *title, const char *message)
{
    fprintf(log, "::%s ", level);
    finish_annotation(log, title, message);
}

void workflow_annotate_line(FILE *log, const char *file, gint64 line, const char *message)
{
    fputs("::warning file=", log);
    write_escaped(log, file, LONGEST_MESSAGE, "%:,");
    fprintf(log, ",line=%" G_GINT64_FORMAT ",", line);
    finish_annotation(log, "noisegate: the likeliest line", message);
}

static bool append_to(const char *variable, const char *text, GError **error)
{
    const char *path = variable_get(variable);
    if (!path)
        return true;
    FILE *file = fopen(path, "ae");
    if (!file)
        return fail_errno(error, "cannot write %s", variable);
    bool written = fputs(text, file) >= 0;
    return (fclose(file) == 0 && written) || fail_errno(error, "cannot write %s", variable);
}

bool workflow_set_output(const char *name, const char *value, GError **error)
{
    g_autofree char *end = g_uuid_string_random();
    g_autofree char *entry = strpbrk(value, "\r\n")
                                 ? g_strdup_printf("%s<<%s\n%s\n%s\n", name, end, value, end)
                                 : g_strdup_printf("%s=%s\n", name, value);
    return append_to("GITHUB_OUTPUT", entry, error);
}

bool workflow_add_summary(const char *markdown, GError **error)
{
    return append_to("GITHUB_STEP_SUMMARY", markdown, error);
}
