#include "gate/model/evidence.h"

const char *const artifact_status_names[] = {"undeclared", "differ", "identical", "stale", NULL};
const char *const output_status_names[] = {"unchecked", "bit-identical",     "within tolerance",
                                           "different", "non-deterministic", NULL};

static const Field artifact_fields[] = {
    FIELD(Artifact, path, FIELD_TEXT, .required = true),
    FIELD(Artifact, jit, FIELD_FLAG),
    SIDE_FIELDS(Artifact, hash, "_hash", FIELD_TEXT),
    SIDE_FIELDS(Artifact, size, "_size", FIELD_INTEGER),
    FIELD(Artifact, differs, FIELD_TEXTS),
    {0},
};
const RecordType artifact_type = {sizeof(Artifact), artifact_fields};

static const Field function_change_fields[] = {
    FIELD(FunctionChange, name, FIELD_TEXT, .required = true),
    FIELD(FunctionChange, artifact, FIELD_TEXT, .required = true),
    SIDE_FIELDS(FunctionChange, size, "_size", FIELD_INTEGER),
    {0},
};
const RecordType function_change_type = {sizeof(FunctionChange), function_change_fields};

static const Field expectation_fields[] = {
    FIELD(Expectation, name, FIELD_TEXT, .required = true),
    FIELD(Expectation, wanted, FIELD_TEXT, .required = true),
    SIDE_FIELDS(Expectation, count, "", FIELD_INTEGER),
    FIELD(Expectation, met, FIELD_FLAG),
    {0},
};
const RecordType expectation_type = {sizeof(Expectation), expectation_fields};

static const Field trait_fields[] = {
    FIELD(Trait, name, FIELD_TEXT, .required = true),
    FIELD(Trait, unit, FIELD_TEXT, .required = true),
    SIDE_FIELDS(Trait, value, "", FIELD_NUMBER),
    {0},
};
const RecordType trait_type = {sizeof(Trait), trait_fields};

static const Field kernel_change_fields[] = {
    FIELD(KernelChange, name, FIELD_TEXT, .required = true),
    FIELD(KernelChange, traits, FIELD_RECORDS, .record = &trait_type),
    FIELD(KernelChange, diff, FIELD_TEXT),
    {0},
};
const RecordType kernel_change_type = {sizeof(KernelChange), kernel_change_fields};

static const Field artifacts_fields[] = {
    FIELD(Artifacts, status, FIELD_CHOICE, .choices = artifact_status_names),
    FIELD(Artifacts, files, FIELD_RECORDS, .record = &artifact_type),
    FIELD(Artifacts, functions, FIELD_RECORDS, .record = &function_change_type),
    FIELD(Artifacts, kernels, FIELD_RECORDS, .record = &kernel_change_type),
    FIELD(Artifacts, expectations, FIELD_RECORDS, .record = &expectation_type),
    {0},
};
const RecordType artifacts_type = {sizeof(Artifacts), artifacts_fields};

static const Field output_check_fields[] = {
    FIELD(OutputCheck, status, FIELD_CHOICE, .choices = output_status_names),
    SIDE_FIELDS(OutputCheck, hash, "_hash", FIELD_TEXT),
    FIELD(OutputCheck, absolute_error, FIELD_NUMBER),
    FIELD(OutputCheck, relative_error, FIELD_NUMBER),
    {0},
};
const RecordType output_check_type = {sizeof(OutputCheck), output_check_fields};

static const Field profile_shift_fields[] = {
    FIELD(ProfileShift, symbol, FIELD_TEXT, .required = true),
    SIDE_FIELDS(ProfileShift, share, "", FIELD_NUMBER),
    {0},
};
const RecordType profile_shift_type = {sizeof(ProfileShift), profile_shift_fields};

static const Field call_stack_fields[] = {
    FIELD(CallStack, frames, FIELD_TEXTS),
    SIDE_FIELDS(CallStack, seconds, "", FIELD_NUMBER),
    {0},
};
const RecordType call_stack_type = {sizeof(CallStack), call_stack_fields};

static const Field place_fields[] = {
    FIELD(Place, file, FIELD_TEXT, .required = true),
    FIELD(Place, line, FIELD_INTEGER),
    FIELD(Place, text, FIELD_TEXT, .required = true),
    {0},
};
const RecordType place_type = {sizeof(Place), place_fields};
