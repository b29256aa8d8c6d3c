/* Letting one intended change through. A waiver lives in a commit message or on the command line,
 * so it covers that change alone, and the next one is held to the threshold again. */
#pragma once

#include "gate/model/result.h"

#define WAIVER_TRAILER "Noisegate-Accept"

typedef enum {
    WAIVE_REGRESSION,
    WAIVE_OUTPUT,
    WAIVE_REMOVAL,
    WAIVE_HARNESS, /* its glob names files, of which each side then keeps its own copy */
} WaiverKind;

typedef struct {
    WaiverKind kind;
    char *glob;
    double limit; /* the worst change that WAIVE_REGRESSION covers, as a fraction of base */
    char *reason;
} Waiver;

typedef GPtrArray Waivers; /* of Waiver */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Waivers, g_ptr_array_unref)

Waivers *waivers_new(void);

/* "GLOB LIMIT REASON". A glob that holds spaces is put in quotes. */
bool waivers_add(Waivers *waivers, const char *text, GError **error);

/* Every line that starts with WAIVER_TRAILER, and not only the last paragraph's: a squash merge
 * leaves its commits' trailers in the middle of the message. The error is that of the first
 * that cannot be read, and the others are added all the same. */
bool waivers_add_trailers(Waivers *waivers, const char *message, GError **error);

/* Whether applying them would change anything. */
bool waivers_needed(const Waivers *waivers, const Comparison *comparison);

/* A case that is accepted takes its parts (parts.h) along, whatever their own changes. */
void waivers_apply(const Waivers *waivers, Comparison *comparison);

/* Warns of each waiver whose glob names nothing, which is probably a typing mistake. */
void waivers_report_strays(const Waivers *waivers, Comparison *comparison);

/* The texts of trailers that together accept what fails, but for their reasons. Where more than
 * `most` fail in one way, one glob stands for them all. NULL if there is none. */
GStrv waivers_suggest(const Comparison *comparison, guint most);
