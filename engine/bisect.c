#include "engine/bisect.h"

#include "engine/commit_range.h"
#include "engine/database.h"
#include "engine/pipeline.h"
#include "engine/selection.h"
#include "engine/yardstick.h"
#include "gate/bisect/bisection.h"
#include "report/blame.h"
#include "runner/process/cancel.h"
#include "util/list.h"
#include "util/log.h"
#include "util/text.h"

#include <math.h>

#define MOST_LISTED_METRICS 20

typedef struct {
    const BisectPlan *plan;
    Repository *repository;
    Blame *blame;
} Bisect;

/* The search of one line of commits. */
typedef struct {
    const Bisect *bisect;
    GPtrArray *line;    /* of Revision */
    GPtrArray *metrics; /* one for each step from `first_step` on */
    guint first_step;
    const char *merge; /* whose branches are being searched; NULL on the line that the user gave */
} Trail;

static const Revision *revision_at(const Trail *trail, guint index)
{
    return trail->line->pdata[index];
}

/* A commit that changes only ignored files times the same as the one before it. */
static bool drop_idle_commits(const Bisect *bisect, GPtrArray *line, GError **error)
{
    Repository *repository = bisect->repository;
    repository_choose_submodules(repository, bisect->plan->request.config->submodules);
    for (guint i = line->len - 1; i > 0; i--) {
        bool set = repository_set_side(repository, SIDE_BASE, line->pdata[i - 1], error) &&
                   repository_set_side(repository, SIDE_HEAD, line->pdata[i], error);
        g_auto(GStrv) paths = set ? repository_changed(repository, error) : NULL;
        if (!paths || !cancel_check(error))
            return false;
        if (line->len > 2 && config_ignores_all(bisect->plan->request.config, paths))
            g_ptr_array_remove_index(line, i);
    }
    return true;
}

/* Fills in the step, and gives its metric unless it is untestable. */
static Metric *read_step(Step *step, const Result *result, const char *id)
{
    const Comparison *comparison = result->comparisons->pdata[0];
    const Metric *metric = metrics_find(comparison->metrics, id);
    const Finding *fault = first_fault(result);
    if (comparison->skipped && !fault) {
        step->outcome = g_strdup("identical");
        step->reason = g_strdup("nothing that matters changed");
        Metric *same = record_new(&metric_type);
        same->verdict = VERDICT_UNCHANGED;
        return same;
    }
    if (fault || !metric || metric->verdict == VERDICT_NEW || metric->verdict == VERDICT_REMOVED) {
        step->outcome = g_strdup("untestable");
        step->reason = fault ? g_strdup(fault->message)
                             : g_strdup_printf("%s is not measured on both sides", id);
        return NULL;
    }
    step->outcome = g_strdup(verdict_names[metric->verdict]);
    step->change = metric->change;
    step->low = metric->low;
    step->high = metric->high;
    step->threshold = metric->threshold;
    step->pairs = metric->pairs;
    return record_copy(metric);
}

/* Sets the error for a first step, of the oldest commit against the newest, that gave no metric. */
static void refuse_ends(const Step *step, const Result *result, const char *id, GError **error)
{
    const Comparison *comparison = result->comparisons->pdata[0];
    const Finding *fault = first_fault(result);
    const Metric *metric = metrics_find(comparison->metrics, id);
    g_auto(GStrv) ids = NULL;
    FOR_EACH (const Metric, other, comparison->metrics) {
        if (other->source != SOURCE_ARTIFACT) /* those are there even if nothing ran */
            strv_add(&ids, other->id);
    }
    g_autofree char *known = strv_summary(ids, MOST_LISTED_METRICS);
    if (ids && !metric) {
        fail(error, "there is no metric %s; there are %s", id, known);
        return;
    }
    g_autoptr(GString) text = g_string_new(step->reason);
    if (fault && fault->detail)
        g_string_append_printf(text, "\n%s", fault->detail);
    if (fault || (metric && metric->verdict == VERDICT_NEW))
        g_string_append_printf(text,
                               "\nIf the benchmark is newer than %.12s, name its files under "
                               "`harness:`, which puts them into every commit",
                               step->base);
    fail(error, "cannot compare the ends: %s", text->str);
}

static const Metric *take_step(Span span, double threshold, void *data, GError **error)
{
    Trail *trail = data;
    const Bisect *bisect = trail->bisect;
    Step *step = record_append(bisect->blame->steps, &step_type);
    guint number = bisect->blame->steps->len;
    Request request = bisect->plan->request;
    request.base = step->base = g_strdup(revision_at(trail, span.good)->commit);
    request.head = step->head = g_strdup(revision_at(trail, span.bad)->commit);
    request.threshold = isnan(threshold) ? request.threshold : &threshold;
    request.seed += number;

    g_autoptr(Result) result = pipeline_run(&mode_bisect, &request);
    if (!cancel_check(error) || !database_save(bisect->plan->db, result, error))
        return NULL;
    Metric *metric = read_step(step, result, request.metric);
    g_ptr_array_add(trail->metrics, metric ? metric : record_new(&metric_type));
    if (!metric && !trail->merge && isnan(threshold)) {
        refuse_ends(step, result, request.metric, error);
        return NULL;
    }
    g_autofree char *text = report_step(step);
    log_line("step %u, %.12s..%.12s: %s, %s", number, step->base, step->head, step->outcome, text);
    return metric;
}

static const Step *step_of(const Trail *trail, const Metric *metric)
{
    guint index = 0;
    g_ptr_array_find(trail->metrics, metric, &index);
    return trail->bisect->blame->steps->pdata[trail->first_step + index];
}

static Culprit *culprit_of(const Trail *trail, const Suspect *suspect)
{
    Culprit *culprit = record_new(&culprit_type);
    for (guint i = suspect->span.good + 1; i <= suspect->span.bad; i++)
        g_ptr_array_add(culprit->commits, record_copy(revision_at(trail, i)));
    record_assign(&step_type, &culprit->measured, step_of(trail, suspect->metric));
    culprit->untestable = suspect->untestable;
    culprit->merge = g_strdup(trail->merge);
    return culprit;
}

static bool search(const Bisect *bisect, const char *good, const char *bad, const char *merge,
                   GError **error);

/* Searches each branch that a merge brought in, from where it left the line. */
static bool look_inside(const Trail *trail, const Revision *merge, GError **error)
{
    const char *outermost = trail->merge ? trail->merge : merge->commit;
    Repository *repository = trail->bisect->repository;
    const char *own = commit_range_parent(repository, merge, revision_at(trail, 0)->commit, error);
    if (!own)
        return false;
    FOR_EACH_TEXT (parent, merge->parents) {
        g_autofree char *fork = repository_fork_point(repository, own, parent, error);
        if (*error || (fork && !g_str_equal(fork, parent) &&
                       !search(trail->bisect, fork, parent, outermost, error)))
            return false;
    }
    return true;
}

/* A merge is to blame itself only if none of the commits that it brought in is. */
static bool add_culprit(const Trail *trail, const Suspect *suspect, GError **error)
{
    GPtrArray *culprits = trail->bisect->blame->culprits;
    const Revision *commit = revision_at(trail, suspect->span.bad);
    bool single = suspect->span.bad - suspect->span.good == 1;
    guint before = culprits->len;
    if (single && !trail->bisect->plan->first_parent && g_strv_length(commit->parents) > 1 &&
        !look_inside(trail, commit, error))
        return false;
    if (culprits->len == before && (single || !trail->merge))
        g_ptr_array_add(culprits, culprit_of(trail, suspect));
    return true;
}

static bool search(const Bisect *bisect, const char *good, const char *bad, const char *merge,
                   GError **error)
{
    g_autoptr(GPtrArray) line = commit_range(bisect->repository, good, bad, error);
    if (!line)
        return false;
    if (line->len == 1)
        return fail(error, "%s and %s are the same commit", good, bad);
    guint count = line->len - 1;
    if (!drop_idle_commits(bisect, line, error))
        return false;
    log_line("searching %s..%s: %u commit%s, of which %u can matter", good, bad, count,
             plural(count), line->len - 1);

    Blame *blame = bisect->blame;
    g_autoptr(GPtrArray) metrics = record_list_new();
    Trail trail = {bisect, line, metrics, blame->steps->len, merge};
    g_auto(Bisection) found = {0};
    /* Inside a merge, only a change in the direction of the whole is to blame. */
    Verdict sought = !merge                     ? BISECT_EITHER
                     : blame_is_for_gain(blame) ? VERDICT_IMPROVEMENT
                                                : VERDICT_REGRESSION;
    if (!bisection_run(&found, line->len - 1, sought, take_step, &trail, error))
        return false;
    if (!merge)
        record_assign(&step_type, &blame->ends, step_of(&trail, found.ends));
    FOR_EACH_VALUE (const Suspect, suspect, found.suspects) {
        if (!add_culprit(&trail, suspect, error))
            return false;
    }
    return true;
}

Blame *bisect_run(BisectPlan plan, GError **error)
{
    Request *request = &plan.request;
    request->rule = "a step of a bisection";
    g_autofree char *benchmark = g_strndup(request->metric, strcspn(request->metric, "/:"));
    g_autoptr(Repository) repository = repository_open(".", error);
    g_autoptr(Config) config =
        repository ? yardstick_choose(request, repository, plan.newest, benchmark, error) : NULL;
    /* A metric that no benchmark can yield is refused before any commit is tried. */
    g_autoptr(GPtrArray) rows =
        config ? selection_rows(request, config, ROWS_WITH_COMMAND, error) : NULL;
    g_autoptr(Blame) blame = record_new(&blame_type);
    blame->metric = g_strdup(request->metric);
    if (!rows ||
        !search(&(Bisect){&plan, repository, blame}, plan.oldest, plan.newest, NULL, error))
        return NULL;
    FOR_EACH (const Culprit, culprit, blame->culprits) {
        if (!blame->commit && culprit->commits->len == 1)
            blame->commit = g_strdup(((Revision *)culprit->commits->pdata[0])->commit);
    }
    return g_steal_pointer(&blame);
}
