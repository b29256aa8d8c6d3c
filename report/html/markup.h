/* The pieces that every page is made of.
 *
 * Markup is only ever in format strings, and `html` escapes every argument, so users' text cannot
 * become markup. The script is given numbers and text in attributes, and sets text, never HTML. */
#pragma once

#include "gate/model/result.h"
#include "report/history_changes.h"

extern const char asset_page_css[], asset_page_js[], asset_plot_js[], asset_trend_js[],
    asset_compare_js[];

/* What the pages of one site have in common. */
typedef struct {
    const char *title;
    const Facts *project_urls; /* from each project to its web page, or "" */
} Masthead;

void html(GString *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* One of our sentences, in which what is `quoted` is set as code. */
void html_sentence(GString *out, const char *text);

/* Starts a page of a site, whose top folder is at `root` ("" or "../"). Without a masthead, starts
 * a page that holds its own style and script. */
GString *html_begin(const char *title, const Masthead *masthead, const char *root);
char *html_end(GString *out);

/* `columns` is "Name|>Figure|~Lesser": > aligns to the right, and ~ is left out on a phone. The
 * cells of those columns take the classes "figure" and "lesser". */
void html_table_begin(GString *out, const char *class, const char *columns);
void html_table_end(GString *out);

/* A term and its description in a <dl>, unless there is no description. */
void html_term(GString *out, const char *term, const char *description);

/* A box that filters the page's rows as one types. */
void html_search(GString *out, const char *label);

bool html_is_web_url(const char *url);

/* A link or, unless `url` is http or https, only its text. */
void html_link(GString *out, const char *url, const char *text);

/* What a commit's id is appended to, to make its URL; NULL if the project has no web page. */
char *html_commit_prefix(const char *project_url);
void html_commit(GString *out, const char *project_url, const char *commit);

void html_time(GString *out, gint64 time);

/* A section that defines step, drift and the other words for a change. */
void html_glossary(GString *out);

/* Attributes for a chart: the unit that suits `typical`, its size, and the unit of the values. */
void html_unit(GString *out, double typical, const char *unit);

/* Adds to a list of numbers in an attribute, in which "-" stands for none. A count is exact. */
void html_number(GString *out, double value);
