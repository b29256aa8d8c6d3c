#include "gate/model/evidence.h"

const char *const artifact_status_names[] = {"undeclared", "differ", "identical", "stale", NULL};
const char *const output_status_names[] = {"unchecked", "bit-identical",     "within tolerance",
                                           "different", "non-deterministic", NULL};

static const Field artifact_fields[] = {
    FIELD(Artifact, path, FIELD_TEXT, .required = true),
    FIELD(Artifact, jit, FIELD_FLAG),
    {"base_hash", offsetof(Artifact, hash[SIDE_BASE]), FIELD_TEXT},
    {"head_hash", offsetof(Artifact, hash[SIDE_HEAD]), FIELD_TEXT},
    {"base_size", offsetof(Artifact, size[SIDE_BASE]), FIELD_INTEGER},
    {"head_size", offsetof(Artifact, size[SIDE_HEAD]), FIELD_INTEGER},
    FIELD(Artifact, differs, FIELD_TEXTS),
    {0},
};
const RecordType artifact_type = {sizeof(Artifact), artifact_fields};

static const Field function_change_fields[] = {
    FIELD(FunctionChange, name, FIELD_TEXT, .required = true),
    FIELD(FunctionChange, artifact, FIELD_TEXT, .required = true),
    {"base_size", offsetof(FunctionChange, size[SIDE_BASE]), FIELD_INTEGER},
    {"head_size", offsetof(FunctionChange, size[SIDE_HEAD]), FIELD_INTEGER},
    {0},
};
const RecordType function_change_type = {sizeof(FunctionChange), function_change_fields};

static const Field expectation_fields[] = {
    FIELD(Expectation, name, FIELD_TEXT, .required = true),
    FIELD(Expectation, wanted, FIELD_TEXT, .required = true),
    {"base", offsetof(Expectation, count[SIDE_BASE]), FIELD_INTEGER},
    {"head", offsetof(Expectation, count[SIDE_HEAD]), FIELD_INTEGER},
    FIELD(Expectation, met, FIELD_FLAG),
    {0},
};
const RecordType expectation_type = {sizeof(Expectation), expectation_fields};

static const Field trait_fields[] = {
    FIELD(Trait, name, FIELD_TEXT, .required = true),
    FIELD(Trait, unit, FIELD_TEXT, .required = true),
    {"base", offsetof(Trait, value[SIDE_BASE]), FIELD_NUMBER},
    {"head", offsetof(Trait, value[SIDE_HEAD]), FIELD_NUMBER},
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
    {"base_hash", offsetof(OutputCheck, hash[SIDE_BASE]), FIELD_TEXT},
    {"head_hash", offsetof(OutputCheck, hash[SIDE_HEAD]), FIELD_TEXT},
    FIELD(OutputCheck, absolute_error, FIELD_NUMBER),
    FIELD(OutputCheck, relative_error, FIELD_NUMBER),
    {0},
};
const RecordType output_check_type = {sizeof(OutputCheck), output_check_fields};

static const Field profile_shift_fields[] = {
    FIELD(ProfileShift, symbol, FIELD_TEXT, .required = true),
    {"base", offsetof(ProfileShift, share[SIDE_BASE]), FIELD_NUMBER},
    {"head", offsetof(ProfileShift, share[SIDE_HEAD]), FIELD_NUMBER},
    {0},
};
const RecordType profile_shift_type = {sizeof(ProfileShift), profile_shift_fields};

static const Field call_stack_fields[] = {
    FIELD(CallStack, frames, FIELD_TEXTS),
    {"base", offsetof(CallStack, seconds[SIDE_BASE]), FIELD_NUMBER},
    {"head", offsetof(CallStack, seconds[SIDE_HEAD]), FIELD_NUMBER},
    {0},
};
const RecordType call_stack_type = {sizeof(CallStack), call_stack_fields};
