#include "engine/deliver.h"

#include "engine/database.h"
#include "gate/model/redact.h"
#include "report/text.h"
#include "store/history.h"
#include "store/result_file.h"
#include "util/list.h"
#include "util/log.h"
#include "util/terminal.h"

#include <sys/stat.h>
#include <unistd.h>

static void add_failure(Result *result, const char *action, const GError *error)
{
    comparison_report(result->comparisons->pdata[0], SEVERITY_ERROR, NULL, "%s: %s", action,
                      error->message);
    result_conclude(result);
}

/* Outside Actions, nothing tells a nightly job from a look at the last commit. So base stays the
 * parent, and the user learns what that left out. */
static void mention_gap(const Result *result, const char *db)
{
    const Origin *origin = &result->origin;
    const Revision *sides = ((const Comparison *)result->comparisons->pdata[0])->sides;
    const Revision *head = &sides[SIDE_HEAD];
    if (result->kind != KIND_RUN || origin->event || head->dirty || !sides[SIDE_BASE].commit ||
        g_strcmp0(origin->branch, origin->default_branch) != 0 ||
        !strv_has(head->parents, sides[SIDE_BASE].commit))
        return;
    g_autofree char *last = NULL;
    g_autoptr(Store) store = database_open(db, STORE_READ, NULL);
    if (store &&
        store_last_measured(store, &(NextRun){origin, result->gate, NULL, head->commit}, &last,
                            NULL) &&
        last && !strv_has(head->parents, last))
        log_line("note: the commits between %.12s and base were never compared; `--base %.12s` "
                 "takes them in",
                 last, last);
}

static bool one_stream(void)
{
    struct stat out, err;
    return fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &err) == 0 &&
           out.st_dev == err.st_dev && out.st_ino == err.st_ino;
}

/* If standard output is redirected, standard error also says why the run broke. */
static bool print(const Result *result, const Delivery *delivery, GError **error)
{
    bool diverted = json_takes_stdout(delivery->json);
    g_autofree char *report = report_text(result, !diverted && stdout_wants_colour());
    g_autofree char *faults = report_faults(result);
    if (diverted || (*faults && !one_stream()))
        log_line("%s", g_strchomp(diverted ? report : faults));
    return diverted || stdout_print(report, error);
}

int deliver(Result *result, const Delivery *delivery)
{
    g_autoptr(GError) storing = NULL;
    g_autoptr(GError) writing = NULL;
    g_autoptr(GError) printing = NULL;
    result_redact(result);
    if (!delivery->unstored && !database_save(delivery->db, result, &storing))
        add_failure(result, "the run was not stored", storing);
    else if (!delivery->unstored)
        mention_gap(result, delivery->db);
    log_clear();
    if (delivery->json && !result_file_write(result, delivery->json, &writing))
        add_failure(result, "the result file was not written", writing);
    if (!print(result, delivery, &printing))
        log_line("%s", printing->message);
    return result_exit_code(result);
}
