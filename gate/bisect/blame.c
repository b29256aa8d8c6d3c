#include "gate/bisect/blame.h"

static const Field step_fields[] = {
    FIELD(Step, base, FIELD_TEXT),     FIELD(Step, head, FIELD_TEXT),
    FIELD(Step, outcome, FIELD_TEXT),  FIELD(Step, reason, FIELD_TEXT),
    FIELD(Step, change, FIELD_NUMBER), FIELD(Step, low, FIELD_NUMBER),
    FIELD(Step, high, FIELD_NUMBER),   FIELD(Step, threshold, FIELD_NUMBER),
    FIELD(Step, pairs, FIELD_INTEGER), {0},
};
const RecordType step_type = {sizeof(Step), step_fields};

static const Field culprit_fields[] = {
    FIELD(Culprit, commits, FIELD_RECORDS, .record = &revision_type),
    FIELD(Culprit, measured, FIELD_RECORD, .record = &step_type),
    FIELD(Culprit, untestable, FIELD_FLAG),
    FIELD(Culprit, merge, FIELD_TEXT),
    {0},
};
const RecordType culprit_type = {sizeof(Culprit), culprit_fields};

static const Field blame_fields[] = {
    FIELD(Blame, commit, FIELD_TEXT),
    FIELD(Blame, metric, FIELD_TEXT),
    FIELD(Blame, ends, FIELD_RECORD, .record = &step_type),
    FIELD(Blame, culprits, FIELD_RECORDS, .record = &culprit_type),
    FIELD(Blame, steps, FIELD_RECORDS, .record = &step_type),
    {0},
};
const RecordType blame_type = {sizeof(Blame), blame_fields};

bool blame_is_for_gain(const Blame *blame)
{
    return g_strcmp0(blame->ends.outcome, verdict_names[VERDICT_IMPROVEMENT]) == 0;
}
