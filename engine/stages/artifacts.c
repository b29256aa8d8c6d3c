#include "engine/stages/artifacts.h"

#include "gate/verdict/judge.h"
#include "gate/verdict/rules.h"
#include "util/list.h"

#include <math.h>

Stamps *pipeline_stamps(const Pipeline *pipeline)
{
    Stamps *stamps = stamps_new();
    stamps_add_period(stamps, pipeline->result->time, g_get_real_time() / G_USEC_PER_SEC);
    FOR_EACH_SIDE (side) {
        const Revision *revision = &pipeline->comparison->sides[side];
        stamps_add_commit(stamps, revision->commit);
        stamps_add_period(stamps, revision->time, revision->time); /* the usual SOURCE_DATE_EPOCH */
        const BuildRecord *build = pipeline->builds[side].record;
        if (pipeline->builds[side].reused)
            stamps_add_period(stamps, build->began / G_USEC_PER_SEC, build->ended / G_USEC_PER_SEC);
    }
    return stamps;
}

/* The other side's globs are tried too, or else merely declaring a file would make it differ. */
Inventory *take_inventory(const Pipeline *pipeline, SideDir *dir, Side side, const Stamps *stamps,
                          GError **error)
{
    return inventory_of_build(dir, pipeline->recipes[side]->artifacts,
                              pipeline->recipes[!side]->artifacts, stamps, error);
}

static double size_of(const Inventory *inventory, const char *match)
{
    void *size;
    bool found = g_tree_lookup_extended(inventory->matches, match, NULL, &size);
    return found ? (double)GPOINTER_TO_SIZE(size) : NAN;
}

static void add_sizes(Pipeline *pipeline, const Inventory *base, const Inventory *head)
{
    double threshold = pipeline->config->size_threshold;
    FOR_EACH_NODE (node, head->matches) {
        const char *match = g_tree_node_key(node);
        Metric *metric = record_append(pipeline->comparison->metrics, &metric_type);
        metric->id = g_strdup_printf("artifacts/%s:size", match);
        metric->benchmark = g_strdup("artifacts");
        metric->unit = g_strdup(UNIT_BYTES);
        metric->better = BETTER_LOWER;
        metric->source = SOURCE_ARTIFACT;
        metric->gated = !isnan(threshold);
        metric->threshold = metric->gated ? threshold : DEFAULT_THRESHOLD;
        metric_add_pair(metric, size_of(base, match), size_of(head, match), SIDE_BASE);
        metric_judge_exact(metric);
    }
}

bool stage_artifacts(Pipeline *pipeline, GError **error)
{
    if (strv_empty(pipeline->recipes[SIDE_BASE]->artifacts) &&
        strv_empty(pipeline->recipes[SIDE_HEAD]->artifacts))
        return true;
    SideDir **dirs = pipeline->dirs;
    g_autoptr(Stamps) stamps = pipeline_stamps(pipeline);
    g_autoptr(Inventory) base = take_inventory(pipeline, dirs[SIDE_BASE], SIDE_BASE, stamps, error);
    g_autoptr(Inventory) head =
        base ? take_inventory(pipeline, dirs[SIDE_HEAD], SIDE_HEAD, stamps, error) : NULL;
    if (!head)
        return false;
    dirs[SIDE_BASE]->artifacts = inventory_names(base);
    dirs[SIDE_HEAD]->artifacts = inventory_names(head);
    add_sizes(pipeline, base, head);
    pipeline->comparison->artifacts.status = ARTIFACTS_IDENTICAL;
    return artifacts_compare(&pipeline->comparison->artifacts, base, head, error);
}

bool stage_check_reproducible(Pipeline *pipeline, GError **error G_GNUC_UNUSED)
{
    Comparison *comparison = pipeline->comparison;
    if (comparison->artifacts.status != ARTIFACTS_DIFFER)
        return true;

    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    FOR_EACH (const Artifact, artifact, comparison->artifacts.files) {
        if (!strv_empty(artifact->differs))
            g_strv_builder_add(builder, artifact->path);
    }
    g_auto(GStrv) paths = g_strv_builder_end(builder);
    g_autofree char *summary = strv_summary(paths, 5);
    comparison_report(comparison, SEVERITY_WARNING, NULL,
                      "the build is not reproducible, so a stale one would go unnoticed: two "
                      "builds of one commit differ in %s",
                      summary);
    return true;
}

bool stage_find_artifacts(Pipeline *pipeline, GError **error)
{
    g_autoptr(Inventory) head =
        take_inventory(pipeline, pipeline->dirs[SIDE_HEAD], SIDE_HEAD, NULL, error);
    return head;
}
