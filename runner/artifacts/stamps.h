/* A stamp is text that a build embeds to say which commit it is, or when it was made.
 *
 * Only the commits and times that are added here count as stamps, in their usual spellings.
 * Anything else that looks like a hash or a date may be a constant that someone changed. */
#pragma once

#include "runner/artifacts/extent.h"

typedef struct Stamps Stamps;

Stamps *stamps_new(void);
void stamps_free(Stamps *stamps);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stamps, stamps_free)

/* The id, and its abbreviations down to seven digits. */
void stamps_add_commit(Stamps *stamps, const char *id);

/* Every second from `first` to `last`, as a date, a time of day or both, locally and in UTC. */
void stamps_add_period(Stamps *stamps, gint64 first, gint64 last);

/* The first stamp to start in the first `limit` bytes, or just after. It may reach beyond them. */
bool stamps_find(const Stamps *stamps, Extent bytes, size_t limit, Extent *stamp);
