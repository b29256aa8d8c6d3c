/* What one run put out, and how that differs from another's. */
#pragma once

#include "config/config.h"
#include "gate/verdict/output_diff.h"
#include "runner/artifacts/extent.h"

typedef GPtrArray Capture; /* of streams and files, in the order they were added */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Capture, g_ptr_array_unref)

Capture *capture_new(void);

/* These borrow the bytes, until capture_keep. */
void capture_add_stream(Capture *capture, const char *name, const GString *stream);
bool capture_add_file(Capture *capture, const char *name, const char *path, GError **error);

/* Copies the bytes to unnamed files in `folder`, to outlast the run and take no memory. */
bool capture_keep(Capture *capture, const char *folder, GError **error);

/* Of a single stream or file, its own XXH128. */
char *capture_hash(const Capture *capture);

bool capture_empty(const Capture *capture);

/* The first difference, as in gate/verdict/output_diff.h, or NULL. */
char *capture_difference(const Capture *a, const Capture *b, const char *const labels[2],
                         Tolerance tolerance, Deviation *largest);
