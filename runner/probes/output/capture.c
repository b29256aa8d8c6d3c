#include "runner/probes/output/capture.h"

#include "runner/artifacts/digest.h"
#include "util/list.h"
#include "util/own.h"

#include <math.h>

typedef struct {
    char *name;
    Digest digest;
    Extent bytes;
    GMappedFile *file;
} Piece;

static void piece_free(void *data)
{
    Piece *piece = data;
    g_free(piece->name);
    g_clear_pointer(&piece->file, g_mapped_file_unref);
    g_free(piece);
}

Capture *capture_new(void)
{
    return g_ptr_array_new_with_free_func(piece_free);
}

static void add_piece(Capture *capture, const char *name, Extent bytes, GMappedFile *file)
{
    Piece piece = {g_strdup(name), digest_bytes(bytes, NULL, 0), bytes, file};
    g_ptr_array_add(capture, g_memdup2(&piece, sizeof piece));
}

void capture_add_stream(Capture *capture, const char *name, const GString *stream)
{
    add_piece(capture, name, (Extent){stream->str, stream->len}, NULL);
}

bool capture_add_file(Capture *capture, const char *name, const char *path, GError **error)
{
    Extent bytes;
    GMappedFile *file = extent_map(path, &bytes, error);
    if (file)
        add_piece(capture, name, bytes, file);
    return file;
}

bool capture_keep(Capture *capture, const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "copy", NULL);
    FOR_EACH (Piece, piece, capture) {
        if (!own_write(path, piece->bytes.data, piece->bytes.size, error))
            return false;
        g_clear_pointer(&piece->file, g_mapped_file_unref);
        if (!(piece->file = extent_map(path, &piece->bytes, error)) || !own_remove(path, error))
            return false;
    }
    return true;
}

char *capture_hash(const Capture *capture)
{
    Digest sum = {0};
    FOR_EACH (const Piece, piece, capture)
        digest_add(&sum,
                   capture->len == 1 ? piece->digest : digest_text(piece->name, piece->digest.low));
    return digest_hex(sum);
}

bool capture_empty(const Capture *capture)
{
    FOR_EACH (const Piece, piece, capture) {
        if (piece->bytes.size)
            return false;
    }
    return true;
}

static char *written_by_one(const Piece *piece, const char *label)
{
    return g_strdup_printf("%s, which only %s wrote", piece->name, label);
}

static char *piece_difference(const Piece *a, const Piece *b, const char *const labels[2],
                              Tolerance tolerance, Deviation *largest)
{
    int order = strcmp(a->name, b->name);
    if (order)
        return written_by_one(order < 0 ? a : b, labels[order > 0]);
    if (digest_equal(a->digest, b->digest))
        return NULL;
    const Bytes bytes[] = {{a->bytes.data, a->bytes.size}, {b->bytes.data, b->bytes.size}};
    Deviation allowed = {fmax(tolerance.absolute, 0), fmax(tolerance.relative, 0)};
    g_autofree char *place = isnan(tolerance.absolute) && isnan(tolerance.relative)
                                 ? difference_exact(bytes, labels)
                                 : difference_beyond(bytes, labels, allowed, largest);
    return place ? g_strdup_printf("%s, %s", a->name, place) : NULL;
}

char *capture_difference(const Capture *a, const Capture *b, const char *const labels[2],
                         Tolerance tolerance, Deviation *largest)
{
    char *first = NULL;
    guint common = MIN(a->len, b->len);
    for (guint i = 0; i < common; i++) {
        g_autofree char *difference =
            piece_difference(a->pdata[i], b->pdata[i], labels, tolerance, largest);
        if (!first)
            first = g_steal_pointer(&difference);
    }
    if (first || a->len == b->len)
        return first;
    return written_by_one((a->len > common ? a : b)->pdata[common], labels[b->len > common]);
}
