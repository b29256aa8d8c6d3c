#include "report/html/run.h"

#include "report/figures.h"
#include "report/history_runs.h"
#include "report/html/causes.h"
#include "report/html/html.h"
#include "report/view.h"
#include "util/list.h"
#include "util/text.h"

#include <math.h>

/* A page with fewer rows than this needs no search box. */
#define FEWEST_SEARCHED 12

static void append_origin(GString *out, const Result *result)
{
    const Origin *origin = &result->origin;
    html(out, "<p class='byline'><span>");
    html_time(out, result->time);
    html(out, "</span><span>%s</span><span>%s</span>", result->gate ? result->gate : "",
         origin->branch ? origin->branch : "");
    if (origin->pull_request) {
        g_autofree char *name = g_strdup_printf("#%" G_GINT64_FORMAT, origin->pull_request);
        g_autofree char *url =
            origin->project_url ? g_strconcat(origin->project_url, "/pull/", name + 1, NULL) : NULL;
        html(out, "<span>pull request ");
        html_link(out, url, name);
        html(out, "</span>");
    }
    if (origin->run_url) {
        html(out, "<span>");
        html_link(out, origin->run_url, "workflow run");
        html(out, "</span>");
    }
    g_autofree char *duration = isfinite(result->seconds) ? text_duration(result->seconds) : NULL;
    g_autofree char *share = run_share(result);
    html(out, "<span>%s</span><span>%s</span></p>\n", duration ? duration : "", share ? share : "");
}

static void append_sides(GString *out, const Comparison *comparison, const char *project_url)
{
    html(out, "<dl class='card'>\n");
    FOR_EACH_SIDE (side) {
        const Revision *revision = &comparison->sides[side];
        g_autofree char *prefix = revision->commit ? html_commit_prefix(project_url) : NULL;
        g_autofree char *url = prefix ? g_strconcat(prefix, revision->commit, NULL) : NULL;
        g_autofree char *text = view_revision(revision);
        html(out, "<dt class='key %s'>%s</dt><dd>", side_names[side], side_names[side]);
        html_link(out, url, text);
        if (side == SIDE_BASE && comparison->rule)
            html(out, "<small>%s</small>", comparison->rule);
        html(out, "</dd>\n");
    }
    html(out, "</dl>\n");
}

static void append_finding(GString *out, const RunPage *page, const Finding *finding)
{
    html(out, "<div class='finding %s'><span class='badge'>%s</span> ",
         tone_names[severity_tones[finding->severity]], severity_names[finding->severity]);
    if (finding->benchmark)
        html(out, "%s: ", finding->benchmark);
    html_sentence(out, finding->message);
    const char *log = page->result->origin.run_url;
    if (finding->detail && !page->site)
        html(out, "<pre>%s</pre>", finding->detail);
    else if (finding->detail && html_is_web_url(log))
        html(out, "<small>The details are in <a href='%s'>the job's log</a>.</small>", log);
    else if (finding->detail)
        html(out, "<small>For the details: <code>noisegate runs %s</code></small>",
             page->result->id);
    html(out, "</div>\n");
}

static void append_cells(GString *out, const char *tag, char *const *cells)
{
    html(out, "<tr>");
    for (guint i = 0; cells[i]; i++)
        html(out, "<%s class='%s'>%s</%s>", tag, i ? "figure" : "name", cells[i], tag);
    html(out, "</tr>\n");
}

static void append_explanation(GString *out, const Explanation *explanation)
{
    if (explanation->bulky && !explanation->diff && strv_empty(explanation->columns)) {
        html(out, "<p class='card'><b>%s</b> <small>", explanation->topic);
        html_sentence(out, explanation->text);
        html(out, "</small></p>\n");
        return;
    }
    bool bulky = explanation->bulky; /* one of many with the same topic */
    html(out, "<details class='card'%s><summary>%s", explanation->minor ? "" : " open",
         explanation->topic);
    html(out, bulky ? " <small>" : "</summary><p>");
    html_sentence(out, explanation->text);
    html(out, bulky ? "</small></summary>\n" : "</p>\n");
    if (!strv_empty(explanation->columns)) {
        html(out, "<table><thead>");
        append_cells(out, "th", explanation->columns);
        html(out, "</thead><tbody>");
        FOR_EACH (char *, cells, explanation->rows)
            append_cells(out, "td", cells);
        html(out, "</tbody></table>");
    }
    if (explanation->diff)
        html_diff(out, explanation->diff);
    html(out, "</details>\n");
}

/* A term for a figure, unless it could not be read. */
static void append_figure(GString *out, const char *term, double value, const char *unit)
{
    g_autofree char *text = value > 0 ? figure_quantity(value, unit) : NULL;
    html_term(out, term, text);
}

static void append_gpu(GString *out, const Gpu *gpu)
{
    g_autofree char *throttling = strv_summary(gpu->throttling, G_MAXUINT);
    html(out, "<dl class='card'>\n");
    html_term(out, "GPU", gpu->model);
    append_figure(out, "Memory", gpu->memory, UNIT_BYTES);
    html_term(out, "Driver", gpu->driver);
    html_term(out, "CUDA", gpu->cuda);
    html_term(out, "ECC", gpu->ecc);
    html_term(out, "MIG", gpu->mig);
    append_figure(out, "Power limit", gpu->power_limit, "W");
    append_figure(out, "Lowest clock", gpu->lowest_clock, "MHz");
    append_figure(out, "Highest clock", gpu->highest_clock, "MHz");
    append_figure(out, "Hottest", gpu->highest_temperature, "°C");
    html_term(out, "Throttling", throttling);
    html(out, "</dl>\n");
}

static void append_hardware(GString *out, const Hardware *hardware)
{
    if (!hardware->cpu && !hardware->gpus->len)
        return;
    g_autofree char *threads = facts_join(hardware->threads, " ");
    html(out, "<h2>Hardware</h2>\n<div class='columns'><dl class='card'>\n");
    html_term(out, "CPU", hardware->cpu);
    html_term(out, "Architecture", hardware->architecture);
    append_figure(out, "Cores", hardware->cores, "");
    append_figure(out, "Usable CPUs", hardware->usable_cpus, "");
    append_figure(out, "Memory", hardware->memory, UNIT_BYTES);
    html_term(out, "Governor", hardware->governor);
    html_term(out, "Kernel", hardware->kernel);
    html_term(out, "Compiler", hardware->compiler);
    html_term(out, "Virtualisation", hardware->virtualisation);
    append_figure(out, "Load", hardware->load, "");
    html_term(out, "Threads", threads);
    html(out, "</dl>\n");
    FOR_EACH (const Gpu, gpu, hardware->gpus)
        append_gpu(out, gpu);
    html(out, "</div>\n");
}

static void append_findings(GString *out, const RunPage *page, const Comparison *comparison,
                            bool failures)
{
    FOR_EACH (const Finding, finding, comparison->findings) {
        if ((finding->severity >= SEVERITY_INVALID) == failures)
            append_finding(out, page, finding);
    }
}

static void append_evidence(GString *out, const Comparison *comparison)
{
    g_autoptr(GPtrArray) explanations = view_explanations(comparison);
    if (explanations->len)
        html(out, "<h2>Evidence</h2>\n");
    FOR_EACH (const Explanation, explanation, explanations)
        append_explanation(out, explanation);
    FOR_EACH (const BenchmarkRun, run, comparison->benchmarks)
        html_flame_graph(out, run);
}

static void append_comparison(GString *out, const RunPage *run, const Comparison *comparison)
{
    g_autoptr(GPtrArray) rows = view_rows(comparison);
    const RunPage *page = &(RunPage){run->result, run->site, run->project, comparison, rows};
    if (page->result->comparisons->len > 1) {
        g_autofree char *title = view_title(comparison);
        html(out, "<h2 class='comparison'>%s</h2>\n", title);
    }
    append_findings(out, page, comparison, true);
    html_failed_metrics(out, page);
    bool failed = comparison_verdict(comparison) >= RUN_REGRESSION;
    if (failed)
        append_evidence(out, comparison);
    html_moved_parts(out, page);
    append_sides(out, comparison, page->result->origin.project_url);
    append_findings(out, page, comparison, false);
    html_other_metrics(out, page);
    if (!failed)
        append_evidence(out, comparison);
    append_hardware(out, &comparison->hardware);
}

static void append_record(GString *out, const Result *result)
{
    g_autofree char *seed = g_strdup_printf("%" G_GINT64_FORMAT, result->seed);
    html(out, "<h2>Record</h2>\n<dl class='card'>\n");
    html_term(out, "Run", result->id);
    html_term(out, "Seed", seed);
    html_term(out, "noisegate", result->version);
    g_autofree char *repeat = view_repeat(result);
    if (repeat)
        html(out, "<dt>To repeat it</dt><dd><code class='lines'>%s</code></dd>\n", repeat);
    html(out, "</dl>\n");
    if (result->config)
        html(out, "<details class='card'><summary>Config</summary><pre>%s</pre></details>\n",
             result->config);
}

void html_run(GString *out, const RunPage *page)
{
    const Result *result = page->result;
    g_autofree char *headline = view_headline(result);
    html(out, "<h1 class='verdict %s'>%s</h1>\n",
         tone_names[run_verdict_tones[view_verdict(result)]], headline);
    append_origin(out, result);
    if (result->note)
        html(out, "<blockquote>%s</blockquote>\n", result->note);
    g_autoptr(GPtrArray) comparisons = view_comparisons(result);
    guint rows = 0;
    FOR_EACH (const Comparison, comparison, comparisons)
        rows += comparison->metrics->len;
    if (rows >= FEWEST_SEARCHED)
        html_search(out, "Search metrics");
    FOR_EACH (const Comparison, comparison, comparisons)
        append_comparison(out, page, comparison);
    append_record(out, result);
}

char *report_html(const Result *result)
{
    g_autofree char *headline = view_headline(result);
    GString *out = html_begin(headline, NULL, NULL);
    html_run(out, &(RunPage){result});
    return html_end(out);
}
