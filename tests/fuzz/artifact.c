/* Any bytes as an artifact: ELF files, archives, fatbins and PTX. */
#include "runner/artifacts/content.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_name(const char *symbol, const char *device G_GNUC_UNUSED,
                      guint64 size G_GNUC_UNUSED, void *total)
{
    *(size_t *)total += strlen(symbol);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static Stamps *stamps;
    if (!stamps) {
        stamps = stamps_new();
        stamps_add_commit(stamps, "0123456789abcdef0123456789abcdef01234567");
        stamps_add_period(stamps, 0, 1);
    }
    Digest parts[PART_COUNT] = {0};
    size_t total = 0;
    g_autoptr(GError) error = NULL;
    bool read = content_read(&(Content){parts, read_name, NULL, &total, stamps},
                             (Extent){(const char *)data, size}, "/nowhere", &error);
    g_assert_true(read == !error);
    return 0;
}
