#include "report/html/markup.h"

#include "report/figures.h"
#include "report/html/folder.h"
#include "util/list.h"
#include "util/timestamp.h"

#include <math.h>

void html(GString *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    /* A report printed to a workflow's log must hold no command for the runner. */
    g_autoptr(GString) inert = g_string_new(text);
    g_string_replace(inert, "##[", "##&#91;", 0);
    g_string_replace(inert, "::", ":&#58;", 0);
    g_string_append(out, inert->str);
}

void html_sentence(GString *out, const char *text)
{
    g_auto(GStrv) parts = g_strsplit(text, "`", -1);
    if (g_strv_length(parts) % 2 == 0) {
        html(out, "%s", text);
        return;
    }
    for (guint i = 0; parts[i]; i++)
        html(out, i % 2 ? "<code>%s</code>" : "%s", parts[i]);
}

static void append_site_head(GString *out, const Masthead *masthead, const char *root)
{
    html(out,
         "<link rel='stylesheet' href='%spage.css'>\n<script defer src='%spage.js'></script>\n"
         "</head>\n<body>\n<header><a class='project' href='%sindex.html'>%s</a>"
         "<nav><a href='%sindex.html'>Metrics</a><a href='%sruns.html'>Runs</a>"
         "<a href='%scompare.html'>Compare</a></nav></header>\n",
         root, root, root, masthead->title, root, root, root);
}

GString *html_begin(const char *title, const Masthead *masthead, const char *root)
{
    GString *out = g_string_new(NULL);
    html(out,
         "<!doctype html>\n<html lang='en'>\n<head>\n<meta charset='utf-8'>\n"
         "<meta name='generator' content='%s'>\n"
         "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
         "<link rel='icon' href='data:,'>\n<title>%s</title>\n",
         masthead ? SITE_SIGNATURE : "noisegate", title);
    if (masthead)
        append_site_head(out, masthead, root);
    else
        g_string_append_printf(out, "<style>%s</style>\n<script>%s%s</script>\n</head>\n<body>\n",
                               asset_page_css, asset_page_js, asset_plot_js);
    return g_string_append(out, "<main>\n");
}

char *html_end(GString *out)
{
    return g_string_free(g_string_append(out, "</main>\n</body>\n</html>\n"), FALSE);
}

void html_table_begin(GString *out, const char *class, const char *columns)
{
    g_auto(GStrv) names = g_strsplit(columns, "|", -1);
    html(out, "<div class='card'><table class='%s'>\n<thead><tr>", class);
    FOR_EACH_TEXT (name, names)
        html(out, "<th class='%s %s'>%s</th>", strchr(name, '>') ? "figure" : "",
             strchr(name, '~') ? "lesser" : "", name + strspn(name, ">~"));
    html(out, "</tr></thead>\n<tbody>\n");
}

void html_table_end(GString *out)
{
    html(out, "</tbody></table></div>\n");
}

void html_term(GString *out, const char *term, const char *description)
{
    if (description && *description)
        html(out, "<dt>%s</dt><dd>%s</dd>\n", term, description);
}

void html_search(GString *out, const char *label)
{
    html(out,
         "<div class='search' role='search'><input type='search' aria-label='%s' placeholder='%s' "
         "autocapitalize='off' spellcheck='false'><output></output></div>\n",
         label, label);
}

bool html_is_web_url(const char *url)
{
    return url && (g_str_has_prefix(url, "https://") || g_str_has_prefix(url, "http://"));
}

void html_link(GString *out, const char *url, const char *text)
{
    if (html_is_web_url(url))
        html(out, "<a href='%s'>%s</a>", url, text);
    else
        html(out, "%s", text);
}

char *html_commit_prefix(const char *project_url)
{
    return html_is_web_url(project_url) ? g_build_path("/", project_url, "commit/", NULL) : NULL;
}

void html_commit(GString *out, const char *project_url, const char *commit)
{
    g_autofree char *prefix = html_commit_prefix(project_url);
    g_autofree char *escaped = g_uri_escape_string(commit, NULL, FALSE);
    g_autofree char *url = prefix ? g_strconcat(prefix, escaped, NULL) : NULL;
    g_autofree char *brief = g_strndup(escaped, 8);
    html(out, "<code title='%s'>", commit);
    html_link(out, url, brief);
    html(out, "</code>");
}

void html_time(GString *out, gint64 time)
{
    g_autofree char *text = timestamp_format(time, TIMESTAMP_MINUTE);
    if (time)
        html(out, "<time title='%s UTC'>%.10s</time>", text, text);
}

void html_glossary(GString *out)
{
    html(out, "<h2>Terms</h2>\n<dl class='card'>\n");
    html_term(out, "step", "The value moved at one commit, and stayed there.");
    html_term(out, "drift", "Many commits each moved it a little.");
    html_term(out, "code",
              "Paired runs of each commit against its base show that the code did it. "
              "Imported values cannot show that.");
    html_term(out, "machine", "The value moved, and the paired runs show that the code did not.");
    html_term(out, "jumped", "The last few values lie far from those before. It may be a spike.");
    html_term(out, "fixed", "A regression that later changes of the code took back.");
    html(out, "</dl>\n");
}

void html_unit(GString *out, double typical, const char *unit)
{
    double size;
    g_autofree char *name = figure_unit(isfinite(typical) ? typical : 0, unit, &size);
    html(out, " data-unit='%s' data-size='%.15g' data-raw-unit='%s'", name, size, unit);
}

void html_number(GString *out, double value)
{
    if (isfinite(value))
        g_string_append_printf(out, "%.*g ", fabs(value) >= 1e5 ? 16 : 7, value);
    else
        g_string_append(out, "- ");
}
