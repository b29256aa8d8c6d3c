#include "gate/model/summary.h"

static const Field run_summary_fields[] = {
    FIELD(RunSummary, id, FIELD_TEXT),
    FIELD(RunSummary, time, FIELD_TIME),
    FIELD(RunSummary, kind, FIELD_CHOICE, .choices = run_kind_names),
    FIELD(RunSummary, verdict, FIELD_CHOICE, .choices = run_verdict_names),
    FIELD(RunSummary, base, FIELD_TEXT),
    FIELD(RunSummary, head, FIELD_TEXT),
    FIELD(RunSummary, subject, FIELD_TEXT),
    FIELD(RunSummary, project, FIELD_TEXT),
    FIELD(RunSummary, branch, FIELD_TEXT),
    FIELD(RunSummary, pull_request, FIELD_INTEGER),
    FIELD(RunSummary, machine, FIELD_TEXT),
    FIELD(RunSummary, note, FIELD_TEXT),
    FIELD(RunSummary, metrics, FIELD_INTEGER),
    FIELD(RunSummary, regressions, FIELD_INTEGER),
    FIELD(RunSummary, improvements, FIELD_INTEGER),
    FIELD(RunSummary, accepted, FIELD_INTEGER),
    {0},
};
const RecordType run_summary_type = {sizeof(RunSummary), run_summary_fields};
