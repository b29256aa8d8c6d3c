/* XXH128, in constant memory. It is not cryptographic, since whoever could forge a hash could more
 * easily edit the benchmark. */
#pragma once

#include "runner/artifacts/stamps.h"

typedef struct {
    guint64 high, low;
} Digest;

/* Text that is one of the `stamps`, which may be NULL, is hashed as a fixed placeholder. Without
 * stamps and with seed 0, this is what xxh128sum prints. */
Digest digest_bytes(Extent bytes, const Stamps *stamps, guint64 seed);
Digest digest_text(const char *text, guint64 seed);

/* A sum stands for a set: the order of its terms does not matter. The empty set is all zeros. */
void digest_add(Digest *sum, Digest term);

bool digest_equal(Digest a, Digest b);
char *digest_hex(Digest digest);
