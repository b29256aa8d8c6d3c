#include "runner/artifacts/content.h"

#include "tests/unit/test.h"

#include "runner/process/process.h"
#include "util/file.h"

#define BASE "0123456789abcdef0123456789abcdef01234567"
#define HEAD "fedcba9876543210fedcba9876543210fedcba98"
#define MIDNIGHT 1767225600 /* 2026-01-01, UTC */

static Stamps *stamps;

static Digest digest(const char *text)
{
    return digest_bytes((Extent){text, strlen(text)}, stamps, 0);
}

static void a_plain_digest_is_xxh128(void)
{
    g_autofree char *hex = digest_hex(digest_bytes((Extent){""}, NULL, 0));
    g_assert_cmpstr(hex, ==, "99aa06d3014798d86001c324468d497f");
}

static void only_this_runs_ids_and_times_are_ignored(void)
{
    static const struct {
        const char *base, *head;
        bool same;
    } cases[] = {
        {"commit " BASE, "commit " HEAD, true},
        {"(0123456)", "(fedcba98)", true},
        {"v1-9-g0123456", "v1-10-gfedcba9", true},
        {"Dec 31 2025 23:59:58", "Jan  1 2026 00:00:03", true},
        {"2025-12-31T23:59:58.25Z", "2026-01-01T00:00:03.5Z", true},
        {"1767225598123456789", "1767225603987654321", true},
        {"(012345)", "(fedcba)", false},
        {"0123456 a", "fedcba9 b", false},
        {"0123456", "1123456", false},
        {"expires 2026-03-01", "expires 2026-04-01", false},
        {"at 06:30:00", "at 06:30:01", false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        if (digest_equal(digest(cases[i].base), digest(cases[i].head)) != cases[i].same)
            g_test_fail_printf("%s against %s", cases[i].base, cases[i].head);
    }
}

static Digest digest_with_id_at(size_t offset, const char *id, int length)
{
    g_autofree char *text = g_strdup_printf("%*s%.*s.", (int)offset, "", length, id);
    return digest(text);
}

static void a_stamp_is_found_at_any_offset(void)
{
    const size_t starts[] = {0, (256 << 10) - 48};
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++) {
        for (size_t at = starts[i]; at < starts[i] + 60; at++) {
            g_assert_true(
                digest_equal(digest_with_id_at(at, BASE, 7), digest_with_id_at(at, HEAD, 40)));
        }
    }
}

/* From an allocation of the exact size, so that the sanitizer sees any read past it. */
static bool read_copy(const char *bytes, size_t size, GError **error)
{
    g_autofree char *copy = g_memdup2(bytes, size);
    Digest parts[PART_COUNT] = {0};
    return content_read(&(Content){.parts = parts}, (Extent){copy, size}, "/nowhere", error);
}

static GString *real_library(void)
{
    g_autofree char *path = process_helper_path("exec_log.so");
    GString *bytes = file_read(path, MEBIBYTE, NULL);
    g_assert_true(bytes && read_copy(bytes->str, bytes->len, NULL));
    return bytes;
}

static void every_truncation_of_an_elf_file_is_an_error(void)
{
    g_autoptr(GString) bytes = real_library();
    for (size_t size = strlen(ELF_MAGIC); size < bytes->len; size += size < 128 ? 1 : 13) {
        g_autoptr(GError) error = NULL;
        g_assert_false(read_copy(bytes->str, size, &error));
        g_assert_true(g_str_has_prefix(error->message, "truncated or damaged ELF file: "));
    }
}

static void a_damaged_elf_file_is_read_or_refused(void)
{
    g_autoptr(GString) bytes = real_library();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    guint refused = 0;
    for (int round = 0; round < 2000; round++) {
        /* The headers and tables are at the two ends. */
        size_t depth = g_rand_int_range(random, 0, 2048);
        char *byte = &bytes->str[round % 2 ? depth : bytes->len - 1 - depth], was = *byte;
        g_autoptr(GError) error = NULL;
        *byte = (char)g_rand_int(random);
        g_assert_true(read_copy(bytes->str, bytes->len, &error) == !error);
        refused += error != NULL;
        *byte = was;
    }
    g_assert_cmpuint(refused, >, 0);
}

static void truncated_containers_are_errors(void)
{
    static const char *const files[] = {
        ARCHIVE_MAGIC "a.o/      ",
        ARCHIVE_MAGIC "a.o/            0           0     0     644     100       `\nshort",
        THIN_ARCHIVE_MAGIC "a.o/            0           0     0     644     100       `\n",
        FATBIN_MAGIC,
        FATBIN_MAGIC "\1\1\20\1\377\377\377\377\377\377\377\377",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        g_assert_false(read_copy(files[i], strlen(files[i]), NULL));
}

/* One kernel, as `nvcc -arch=sm_90 -fatbin` writes it with each kind of compression. */
static Digest fatbin_digest(const char *name)
{
    g_autofree char *path = g_strconcat(FIXTURES "/../fuzz/seeds/artifact/", name, NULL);
    Digest parts[PART_COUNT] = {0};
    g_assert_true(content_read_file(&(Content){.parts = parts}, path, NULL));
    return parts[PART_DEVICE];
}

static void a_fatbins_compression_does_not_count(void)
{
    Digest plain = fatbin_digest("plain.fatbin");
    g_assert_false(digest_equal(plain, (Digest){0}));
    g_assert_true(digest_equal(plain, fatbin_digest("zstd.fatbin")));
    g_assert_true(digest_equal(plain, fatbin_digest("lz4.fatbin")));
}

static Digest ptx_digest(const char *text)
{
    Digest parts[PART_COUNT] = {0};
    content_read_ptx(&(Content){.parts = parts}, (Extent){text, strlen(text)});
    return parts[PART_DEVICE];
}

static void ptx_counts_without_its_line_information(void)
{
    Digest plain = ptx_digest(".local .b8 a;\nmul;\nadd;\n");
    g_assert_true(digest_equal(plain, ptx_digest("// x\n.local .b8 a;\n\t.loc\t1 4 0\nmul;\nadd;\n"
                                                 ".file 1 \"k.cu\", 1767225600, 12\n"
                                                 ".section .debug_str\n{\n.b8 1\n}\n")));
    g_assert_false(digest_equal(plain, ptx_digest(".local .b8 b;\nmul;\nadd;\n")));
    g_assert_false(digest_equal(plain, ptx_digest(".local .b8 a;\nadd;\nmul;\n")));
}

int main(int argc, char **argv)
{
    g_setenv("TZ", "UTC", TRUE);
    g_test_init(&argc, &argv, NULL);
    stamps = stamps_new();
    stamps_add_commit(stamps, BASE);
    stamps_add_commit(stamps, HEAD);
    stamps_add_period(stamps, MIDNIGHT - 5, MIDNIGHT + 5);

    ADD_TEST(a_plain_digest_is_xxh128);
    ADD_TEST(only_this_runs_ids_and_times_are_ignored);
    ADD_TEST(a_stamp_is_found_at_any_offset);
    ADD_TEST(every_truncation_of_an_elf_file_is_an_error);
    ADD_TEST(a_damaged_elf_file_is_read_or_refused);
    ADD_TEST(truncated_containers_are_errors);
    ADD_TEST(a_fatbins_compression_does_not_count);
    ADD_TEST(ptx_counts_without_its_line_information);
    return g_test_run();
}
