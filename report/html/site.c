#include "report/html/site.h"

#include "util/list.h"

#define SIGNED_COMMENT "/* " SITE_SIGNATURE " */\n"

void site_init(Site *site, const char *path, const Masthead *masthead)
{
    site_folder_init(&site->folder, path);
    site->masthead = masthead;
    site->series_pages = table_by_text(NULL);
    site->taken = table_by_text(NULL);
    site->run_pages = table_by_text(g_free);
}

void site_clear(Site *site)
{
    site_folder_clear(&site->folder);
    g_hash_table_unref(site->series_pages);
    g_hash_table_unref(site->taken);
    g_hash_table_unref(site->run_pages);
}

bool site_write_source(Site *site, const char *name, const char *source, GError **error)
{
    g_autofree char *text = g_strconcat(SIGNED_COMMENT, source, NULL);
    return site_folder_write(&site->folder, name, text, error);
}

/* A text that tells a series from all others. With a NULL `project`, it tells it only from the
 * others of its project. */
static char *identity_of(const Series *series, const char *id, const char *project)
{
    return g_strjoin("\n", id, series->unit, series->machine, series->timer, series->gate, project,
                     NULL);
}

const char *site_series_page(Site *site, const Series *series)
{
    g_autofree char *identity = identity_of(series, series->id, series->project);
    char *name = g_hash_table_lookup(site->series_pages, identity);
    if (name)
        return name;

    /* A page keeps its address when a second project joins the database. */
    g_autofree char *within_project = identity_of(series, series->id, NULL);
    g_autofree char *plain = site_file_name("metrics", series->id, within_project, "html");
    name = g_hash_table_contains(site->taken, plain)
               ? site_file_name("metrics", series->id, identity, "html")
               : g_steal_pointer(&plain);
    g_hash_table_add(site->taken, name);
    g_hash_table_insert(site->series_pages, g_steal_pointer(&identity), name);
    FOR_EACH_TEXT (former, series->names) {
        g_autofree char *key = identity_of(series, former, series->project);
        if (!g_hash_table_contains(site->series_pages, key))
            g_hash_table_insert(site->series_pages, g_steal_pointer(&key), name);
    }
    return name;
}

const char *site_metric_page(const Site *site, const char *project, const char *gate,
                             const Hardware *hardware, const Metric *metric)
{
    g_autofree char *machine = hardware_class(hardware);
    Series series = {.unit = metric->unit,
                     .machine = machine,
                     .timer = metric->timer ? metric->timer : "",
                     .gate = gate ? (char *)gate : ""};
    g_autofree char *identity = identity_of(&series, metric->id, project);
    return g_hash_table_lookup(site->series_pages, identity);
}

char *site_run_name(const char *id)
{
    return site_file_name("runs", "", id, "html");
}

bool site_write_run(Site *site, const char *id, char *const *parts, const char *page,
                    GError **error)
{
    g_autofree char *name = site_run_name(id);
    g_hash_table_insert(site->run_pages, g_strdup(id), g_strdup(name));
    FOR_EACH_TEXT (part, parts)
        g_hash_table_insert(site->run_pages, g_strdup(part), g_strdup(name));
    return site_folder_write(&site->folder, name, page, error);
}

const char *site_run_page(const Site *site, const Point *point)
{
    const char *run = point->own_run ? point->own_run : point->run;
    return run ? g_hash_table_lookup(site->run_pages, run) : NULL;
}

const char *site_project_url(const Site *site, const Series *series)
{
    return facts_get(site->masthead->project_urls, series->project);
}

static cJSON *commit_json(const Site *site, const Point *point)
{
    const char *page = site_run_page(site, point);
    cJSON *commit = cJSON_CreateArray();
    cJSON_AddItemToArray(commit, json_text(point->commit));
    cJSON_AddItemToArray(commit, json_time(point->time));
    cJSON_AddItemToArray(commit, json_text(point->subject));
    if (page) {
        cJSON_AddItemToArray(commit, json_text(page));
        cJSON_AddItemToArray(commit, cJSON_CreateBool(point_is_only_base(point)));
    }
    return commit;
}

/* The script is named by its content, so that series share it, and so that a cached page can never
 * be paired with another build's commits. */
char *site_write_commits(Site *site, const GArray *points, GError **error)
{
    g_autoptr(GString) identity = g_string_new(NULL);
    FOR_EACH_VALUE (const Point, point, points) {
        const char *run = site_run_page(site, point);
        g_string_append(g_string_append(identity, point->commit), run ? run : "");
        g_string_append_c(identity, point_is_only_base(point) ? '\t' : '\n');
    }
    g_autofree char *name = site_file_name("commits", "", identity->str, "js");
    if (site_folder_has(&site->folder, name))
        return g_steal_pointer(&name);

    g_autoptr(cJSON) commits = cJSON_CreateArray();
    FOR_EACH_VALUE (const Point, point, points)
        cJSON_AddItemToArray(commits, commit_json(site, point));
    g_autofree char *json = cJSON_PrintUnformatted(commits);
    g_autofree char *source = g_strconcat("window.commits = ", json, ";\n", NULL);
    return site_write_source(site, name, source, error) ? g_steal_pointer(&name) : NULL;
}
