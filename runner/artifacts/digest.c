#include "runner/artifacts/digest.h"

#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

/* Searched and then hashed while it is still in the CPU's cache. */
#define BLOCK ((size_t)256 << 10)

/* How much of a file may be resident at once. */
#define WINDOW ((size_t)4 << 20)

/* Returns how many bytes it took. */
static size_t take_block(XXH3_state_t *state, Extent bytes, const Stamps *stamps)
{
    Extent stamp;
    bool stamped = stamps && stamps_find(stamps, bytes, BLOCK, &stamp);
    size_t plain = stamped ? (size_t)(stamp.data - bytes.data) : MIN(bytes.size, BLOCK);
    XXH3_128bits_update(state, bytes.data, plain);
    if (!stamped)
        return plain;
    XXH3_128bits_update(state, "<stamp>", strlen("<stamp>"));
    return plain + stamp.size;
}

Digest digest_bytes(Extent bytes, const Stamps *stamps, guint64 seed)
{
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_128bits_reset_withSeed(&state, seed);
    while (bytes.size) {
        Extent window = {bytes.data, 0, bytes.mapped};
        while (window.size < MIN(bytes.size, WINDOW))
            window.size += take_block(&state, extent_skip(bytes, window.size), stamps);
        extent_release(window);
        bytes = extent_skip(bytes, window.size);
    }
    XXH128_hash_t hash = XXH3_128bits_digest(&state);
    return (Digest){hash.high64, hash.low64};
}

Digest digest_text(const char *text, guint64 seed)
{
    XXH128_hash_t hash = XXH3_128bits_withSeed(text, strlen(text), seed);
    return (Digest){hash.high64, hash.low64};
}

void digest_add(Digest *sum, Digest term)
{
    sum->high += term.high;
    sum->low += term.low;
}

bool digest_equal(Digest a, Digest b)
{
    return a.high == b.high && a.low == b.low;
}

char *digest_hex(Digest digest)
{
    return g_strdup_printf("%016" G_GINT64_MODIFIER "x%016" G_GINT64_MODIFIER "x", digest.high,
                           digest.low);
}
