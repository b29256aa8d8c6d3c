/* The tracer is NVTX's tool itself. CUPTI could be, but it would have to be found before CUDA
 * starts, and some releases crash on a range that comes first. */
#include "helpers/tracer/calls.h"
#include "helpers/tracer/cold.h"
#include "helpers/tracer/output.h"
#include "helpers/tracer/ranges.h"
#include "helpers/tracer/turns.h"

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#define NAME_SIZE 1024

static atomic_uint_fast64_t last_range;
static _Thread_local int depth,
    pass_depth; /* the second is of the outermost measured range, or 0 */

static const char *narrow(const wchar_t *wide, char name[NAME_SIZE])
{
    return wide && snprintf(name, NAME_SIZE, "%ls", wide) >= 0 ? name : NULL;
}

static const char *name_of(const nvtxEventAttributes_t *event, char name[NAME_SIZE])
{
    switch (event ? event->messageType : NVTX_MESSAGE_UNKNOWN) {
    case NVTX_MESSAGE_TYPE_ASCII:
        return event->message.ascii;
    case NVTX_MESSAGE_TYPE_UNICODE:
        return narrow(event->message.unicode, name);
    case NVTX_MESSAGE_TYPE_REGISTERED:
        return (const char *)event->message.registered;
    default:
        return NULL;
    }
}

static const char *or_unnamed(const char *name)
{
    return name && *name ? name : "unnamed";
}

static void open_range(uint64_t thread, uint64_t key, const char *name, bool measured)
{
    if (measured) {
        turns_pass_begins();
        output_line(TRACE_CLOCK, NUMBERS(output_time()), NULL);
    }
    if (cold_wanted() && ranges_match(name))
        cold_pass_begins();
    output_line(TRACE_PUSH, NUMBERS(thread, key), name);
    calls_range_opened();
}

static void close_range(uint64_t thread, uint64_t key, bool measured)
{
    if (measured)
        output_line(TRACE_CLOCK, NUMBERS(output_time()), NULL);
    output_line(TRACE_POP, NUMBERS(thread, key), NULL);
    if (measured)
        turns_pass_ends();
}

static int push_in(nvtxDomainHandle_t domain, const char *name)
{
    bool measured = !pass_depth && ranges_match(or_unnamed(name));
    open_range(output_thread(), (uintptr_t)domain, or_unnamed(name), measured);
    pass_depth = measured ? depth + 1 : pass_depth;
    return depth++;
}

static int pop_in(nvtxDomainHandle_t domain)
{
    bool measured = depth && depth == pass_depth;
    close_range(output_thread(), (uintptr_t)domain, measured);
    pass_depth = measured ? 0 : pass_depth;
    return depth ? --depth : -1;
}

/* A measured range has an odd id. */
static nvtxRangeId_t start_text(const char *name)
{
    nvtxRangeId_t id = 2 * ++last_range + ranges_match(or_unnamed(name));
    open_range(0, id, or_unnamed(name), id % 2);
    return id;
}

static void end(nvtxRangeId_t id)
{
    close_range(0, id, id % 2);
}

/* The handle of a string or of a domain is a copy of its name. NVTX never frees the former. */
static void *handle_text(const char *name)
{
    return strdup(name ? name : "");
}

/* NVTX's other spellings of the five above. */
#define SCRATCH ((char[NAME_SIZE]){0})
// clang-format off
typedef nvtxDomainHandle_t Domain;
typedef const nvtxEventAttributes_t *Event;
static int push_text(const char *name) { return push_in(NULL, name); }
static int push_wide(const wchar_t *name) { return push_text(narrow(name, SCRATCH)); }
static int push_event_in(Domain domain, Event e) { return push_in(domain, name_of(e, SCRATCH)); }
static int push_event(Event event) { return push_event_in(NULL, event); }
static int pop(void) { return pop_in(NULL); }
static nvtxRangeId_t start_wide(const wchar_t *name) { return start_text(narrow(name, SCRATCH)); }
static nvtxRangeId_t start_event(Event event) { return start_text(name_of(event, SCRATCH)); }
static nvtxRangeId_t start_event_in(Domain d, Event event) { (void)d; return start_event(event); }
static void end_in(Domain d, nvtxRangeId_t id) { (void)d; end(id); }
static void *handle_wide(const wchar_t *name) { return handle_text(narrow(name, SCRATCH)); }
static void *handle_text_in(Domain d, const char *name) { (void)d; return handle_text(name); }
static void *handle_wide_in(Domain d, const wchar_t *name) { (void)d; return handle_wide(name); }
// clang-format on

#define HOOK(module, id, function)                                                                 \
    {                                                                                              \
        NVTX_CB_MODULE_##module, NVTX_CBID_##module##_##id, (NvtxFunctionPointer)function          \
    }

static const struct {
    NvtxCallbackModule module;
    unsigned id;
    NvtxFunctionPointer function;
} hooks[] = {
    HOOK(CORE, RangePushA, push_text),
    HOOK(CORE, RangePushW, push_wide),
    HOOK(CORE, RangePushEx, push_event),
    HOOK(CORE, RangePop, pop),
    HOOK(CORE, RangeStartA, start_text),
    HOOK(CORE, RangeStartW, start_wide),
    HOOK(CORE, RangeStartEx, start_event),
    HOOK(CORE, RangeEnd, end),
    HOOK(CORE2, DomainRangePushEx, push_event_in),
    HOOK(CORE2, DomainRangePop, pop_in),
    HOOK(CORE2, DomainRangeStartEx, start_event_in),
    HOOK(CORE2, DomainRangeEnd, end_in),
    HOOK(CORE2, DomainRegisterStringA, handle_text_in),
    HOOK(CORE2, DomainRegisterStringW, handle_wide_in),
    HOOK(CORE2, DomainCreateA, handle_text),
    HOOK(CORE2, DomainCreateW, handle_wide),
};

/* Called once by each library in the process that holds a copy of NVTX. */
EXPORTED int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t export_table);
int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t export_table)
{
    const NvtxExportTableCallbacks *callbacks = export_table(NVTX_ETID_CALLBACKS);
    for (size_t i = 0; callbacks && i < COUNT(hooks); i++) {
        NvtxFunctionTable table;
        unsigned size;
        if (callbacks->GetModuleFunctionTable(hooks[i].module, &table, &size) &&
            hooks[i].id < size && table[hooks[i].id])
            *table[hooks[i].id] = hooks[i].function;
    }
    return callbacks != NULL;
}
